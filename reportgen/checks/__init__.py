"""ModelMeasurements in, findings out: one function a code, one module a family."""
