"""The offline pipeline that turns repositories and labels into a model directory."""
