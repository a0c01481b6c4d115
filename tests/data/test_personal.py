"""Which columns look personal. All the people and numbers here are made up."""

import numpy as np
import pandas as pd
import pytest

from reportgen.data.privacy import Privacy
from reportgen.errors import InputError
from tests.data.studies import dataset
from tests.tables import table

rng = np.random.default_rng(0)
NAMES = [f"{given} Zq{letter}ley" for given in ("Ada", "Omar", "Ingrid", "Xqa") for letter in "abc"]
UNKNOWN_NAMES = [f"Xq{letter}a Zq{letter}ley" for letter in "abcdefghij"]
MOBILES = rng.integers(2_125_550_000, 9_175_559_999, 12)


def numbered(pattern):
    return [pattern.format(number) for number in range(11, 23)]


def privacy_of(frame, sensitive=(), public=(), **settings):
    return Privacy.of(dataset(frame, **settings), sensitive, [], public=public)


def with_column(name, values):
    return table(rows=300).assign(**{name: np.random.default_rng(1).choice(np.array(values), 300)})


@pytest.mark.parametrize(
    ("name", "values", "holds"),
    [
        ("x", NAMES, "name"),
        ("x", [name.upper() for name in NAMES], "name"),
        ("x", ["Zqaley, Mrs. Xqa", "Zqbley, Dr. Xqb", "X. Zqcley", "Zqdley, X."], "name"),
        ("x", ["José Zqa", "Søren Zqb", "Łukasz Zqc", "Xqa Zqdowski"], "name"),
        ("x", ["Иван Зюков", "Ольга Зюкова", "Петр Зюзев"], "name"),
        ("x", ["王小明", "李小华", "佐藤 太一", "김민수"], "name"),
        ("x", ["anna.zq", "peter_zq7", "xsmith", "laurajones"], "name"),
        ("city", ["Anna Smith", "Peter Jones", "Laura Rossi"], "name"),
        ("Nachname", ["Zqa", "Zqb", "Zqc"], "name"),
        ("patientName", ["zqa", "zqb", "zqc"], "name"),
        ("doctor", UNKNOWN_NAMES[:3], "name"),
        ("customer", UNKNOWN_NAMES, "name"),
        ("x", ["Mary Hill", "John West", "Sam Park", "Ann Lane"], "name"),
        ("x", ["unknown", "none given", "Zq <zq@example.org>"], "email"),
        ("x", numbered("{} Zq Street"), "street address"),
        ("x", numbered("Zqzqstraße {}"), "street address"),
        ("home_address", numbered("Zq Zqzq {}"), "street address"),
        ("x", numbered("+1 415-555-01{}"), "phone"),
        ("x", numbered("(020) 7946 00{}"), "phone"),
        ("x", numbered("077009000{}"), "long number"),
        ("x", MOBILES, "long number"),
        ("tel_work", MOBILES // 100, "phone"),
        ("account_no", MOBILES // 10_000, "account"),
        ("x", ["GB82 WEST 1234 5698 7654 32", "DE89370400440532013000"], "account"),
        ("x", [4111111111111111, 5555555555554444, 378282246310005], "card"),
        ("x", numbered("987-65-43{}"), "national number"),
        ("x", numbered("QQ1234{}C"), "national number"),
        ("x", numbered("192.0.2.{}") + numbered("2001:db8::{}"), "network address"),
        ("date_of_birth", numbered("1970-03-{}"), "birth date"),
        ("login", numbered("zq{}"), "user name"),
        ("patient_id", numbered("P{}"), "person's number"),
    ],
)
def test_personal_columns(name, values, holds):
    frame = with_column(name, values)
    privacy = privacy_of(frame)
    assert {column: found.holds for column, found in privacy.personal.items()} == {name: holds}
    assert privacy.hidden == {name}
    assert not privacy_of(frame, public=[name]).hidden


@pytest.mark.parametrize(
    ("name", "values"),
    [
        ("x", ["New York", "San Diego", "Charlotte", "Los Angeles", "Fort Worth", "Austin", "Salt Lake City"]),
        ("x", ["Georgia", "Jordan", "Chad", "France", "Sri Lanka", "United Kingdom", "Costa Rica"]),
        ("x", ["Toyota Corolla", "Alfa Romeo", "Aston Martin", "Ford Focus", "Honda Civic", "Audi 100"]),
        ("x", ["Data Scientist", "Sales Manager", "Baker", "Cook", "Truck Driver"]),
        ("x", ["Wilson disease", "Turner Syndrome", "Type 2 diabetes", "Asthma"]),
        ("x", ["April", "May", "June", "August"]),
        ("county_name", ["Jackson", "Wilson", "Clark", "Lewis", "Warren"]),
        ("product_name", ["Wireless Mouse", "Desk Lamp", "Billy Bookcase"]),
        ("name", ["Iris setosa", "Iris virginica", "Iris versicolor"]),
        ("customer", ["New", "Returning", "Small Business"]),
        ("contact", ["cellular", "telephone"]),
        ("telephone", ["yes", "no"]),
        ("address", ["U", "R"]),
        ("x", ["10000-19999", "20000-49999", "50000-99999"]),
        ("x", ["2019-2020", "2020-2021", "2021-2022"]),
        ("x", numbered("2.4.0.{}")),
        ("signup", numbered("1970-03-{}")),
        ("x", 1_700_000_000 + rng.integers(0, 10**7, 40)),
        ("x", 1_700_000_000_000 + rng.integers(0, 10**10, 40)),
        ("x", np.exp(rng.normal(19, 2, 40)).round()),
        ("population", rng.integers(250_000_000, 330_000_000, 40)),
        ("account_balance", rng.integers(10**6, 10**7, 40)),
        ("barcode", MOBILES),
        ("order_id", MOBILES),
        ("n_staff", rng.integers(100, 9000, 40)),
        ("x", ["1st class", "2nd class", "4 wheel drive", "2 bed flat", "Box of 6", "Box of 12"]),
        ("name", ["Seat Leon", "Toyota Camry", "Toyota Corolla", "Honda Civic", "Honda Accord"]),
        ("user_agent", ["Chrome", "Firefox", "Safari", "Edge", "Opera", "Brave", "Vivaldi", "Lynx"]),
    ],
)
def test_ordinary_columns(name, values):
    assert not privacy_of(with_column(name, values)).hidden


def test_public_does_not_overrule_sensitive():
    privacy = privacy_of(with_column("x", NAMES), sensitive=["x"], public=["x"])
    assert privacy.hidden == {"x"} and not privacy.personal


def test_a_column_that_maps_onto_a_hidden_one():
    frame = with_column("x", NAMES)
    frame["bed"], frame["zone"] = pd.factorize(frame.x)[0] + 100, frame.region.str.upper()
    frame.loc[0, "bed"] = np.nan
    personal = privacy_of(frame, sensitive=["region"]).personal
    assert {name: found.stands_for for name, found in personal.items()} == {"x": None, "bed": "x", "zone": "region"}


@pytest.mark.parametrize("copies", [1, 3])
def test_columns_with_as_many_values_are_no_map(copies):
    frame = table(rows=300).assign(ill=np.arange(300) < 3, treated=np.arange(300) < 3, smoker=np.arange(300) % 2 == 0)
    secret = {"a", "ill", "plan"}
    assert privacy_of(pd.concat([frame] * copies), sensitive=secret).hidden == secret


def test_a_dropped_column_does_not_hide_its_copy():
    frame = table().assign(copy=lambda frame: frame.region)
    assert privacy_of(frame, drop=["copy"]).hidden == {"copy"}


def test_personal_classes_are_numbered():
    frame = table().replace({"y": {"yes": "Anna Smith", "no": "Peter Jones"}})
    data = dataset(frame, positive_class="Anna Smith")
    assert data.target.labels == ("class 2", "class 1") and data.target.real_labels == ("Peter Jones", "Anna Smith")
    assert (data.target.y == (frame.y == "Anna Smith")).all() and Privacy.of(data, [], []).hidden == {"y"}
    assert set(dataset(frame, public=["y"]).target.labels) == set(frame.y)
    with pytest.raises(InputError) as error:
        dataset(frame, positive_class="Ann Smyth")
    assert "Smith" not in str(error.value)
