# Regression: RMSE, MAE and R², with residual plots in place of class balance and ROC.
title: Diabetes progression
data:
  builtin: diabetes  # from Efron, Hastie, Johnstone and Tibshirani's "Least Angle Regression", as shipped with scikit-learn
  target: target
output:
  directory: ../reports/diabetes
