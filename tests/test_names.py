import pytest

from divescore.names import name_key, name_order


@pytest.mark.parametrize(
    "typed",
    ["diver é", " DIVER  É ", "Diver\u00a0E\u0301", "\uff24iver É", "\u200eDiver É\t"],
)
def test_case_spacing_and_unicode_form_make_no_other_diver(typed):
    assert name_key(typed) == name_key("Diver É")


def test_an_accent_makes_another_diver():
    assert name_key("Diver É") != name_key("Diver E")


def test_names_sort_as_in_a_register():
    names = ["2", "10", "a", "Æb", "Af", "B 9", "b 10", "E", "é", "Ez", "Ł", "M", "Ø", "P", "Я", ""]
    shuffled = names[1::2] + names[::2]
    assert sorted(shuffled, key=name_order) == names
