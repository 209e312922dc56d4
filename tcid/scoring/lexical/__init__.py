"""The version 2 model: a small transformer over stems, with gradient-boosted trees and corpus statistics."""
