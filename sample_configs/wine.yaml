# Many classes: the L1 model becomes a softmax, and each class gets its own ROC curve.
title: Wine cultivars
data:
  builtin: wine  # Forina and others' chemical analyses of Italian wines, as shipped with scikit-learn
  target: target
output:
  directory: ../reports/wine
