"""The one way from probabilities to answers: a calibration, then a decision rule."""
