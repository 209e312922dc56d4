"""The methods of Souza 2023, as choices for the pipeline's steps, and the tables that measure them."""
