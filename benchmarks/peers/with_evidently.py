"""evidently's data summary, drift and quality presets on one fit. `script DATA.csv TARGET OUT_DIR`"""

import sys
from pathlib import Path

from evidently import (
    BinaryClassification,
    DataDefinition,
    Dataset,
    MulticlassClassification,
    Regression,
    Report,
    presets,
)
from plain_model import linear_model, read
from sklearn.model_selection import train_test_split

path, target, out = sys.argv[1], sys.argv[2], Path(sys.argv[3])
X, y, has_classes = read(path, target)
y = "class " + y.astype(str) if has_classes else y
X_train, X_test, y_train, y_test = train_test_split(X, y, test_size=0.2, random_state=0)
model = linear_model(has_classes).fit(X_train, y_train)
if has_classes and y.nunique() == 2:
    two = BinaryClassification(target="target", prediction_labels="prediction", pos_label=y.max())
    roles = DataDefinition(classification=[two])
elif has_classes:
    roles = DataDefinition(classification=[MulticlassClassification(target="target", prediction_labels="prediction")])
else:
    roles = DataDefinition(regression=[Regression(target="target", prediction="prediction")])
train, test = (
    Dataset.from_pandas(rows.assign(target=outcomes, prediction=model.predict(rows)), roles)
    for rows, outcomes in ((X_train, y_train), (X_test, y_test))
)
quality = presets.ClassificationPreset() if has_classes else presets.RegressionPreset()
report = Report([presets.DataSummaryPreset(), presets.DataDriftPreset(), quality], include_tests=True)
report.run(test, train).save_html(str(out / "report.html"))
