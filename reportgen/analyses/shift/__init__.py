"""How two samples differ: training and test rows, a development sample and scored rows, or two nights."""
