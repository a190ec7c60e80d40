import re

import pytest

from jackline.base.errors import JacklineError
from jackline.drill.profile import example_names, filled, load_profile
from tests.support.tools import REPOSITORY

PROVIDER = '[providers.guard]\npattern = "enforcement-point"\nhook = "true"\n'
REQUIREMENT = '[requirements.prevention]\nsource = "A rule."\nproviders = ["guard"]\n'


@pytest.mark.parametrize("name", example_names())
def test_every_example_loads(name):
    assert load_profile(name).requirements


def test_the_manuals_profile_loads(tmp_path):
    (text,) = re.findall(r"```toml\n(.*?)```", (REPOSITORY / "docs/drill.md").read_text(), re.S)
    (tmp_path / "guard.toml").write_text(text)
    assert list(load_profile(str(tmp_path / "guard.toml")).allocations) == ["deployed", "policy-first"]


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("", "the file needs the key providers"),
        ("[providers", "is not valid TOML"),
        (PROVIDER + "[requirements]", "it has no requirement"),
        (PROVIDER + 'plugin = "x"\n' + REQUIREMENT, "exactly one of hook, plugin and install"),
        (PROVIDER + 'hok = "x"\n' + REQUIREMENT, "nearest valid key is providers.guard.hook"),
        (PROVIDER.replace("true", "{pyton} x") + REQUIREMENT, "placeholder {pyton}. The nearest is {python}"),
        (PROVIDER + REQUIREMENT + 'record = {log = "{logs}"}', "record holds the unknown placeholder {logs}"),
        (PROVIDER + 'unrelated = "loud"\n' + REQUIREMENT, "settings.loud must be true or false"),
        (PROVIDER + 'switch = {setting = "mode", off = 0, on = 1}\n' + REQUIREMENT, "must be switch.off or switch.on"),
        (PROVIDER + "settings = {day = 2020-01-01}\n" + REQUIREMENT, "holds a date"),
        (PROVIDER + 'files = {"../x" = ""}\n' + REQUIREMENT, "stays inside the project"),
        (PROVIDER + REQUIREMENT + 'probe = "/elsewhere/{id}"', "stays inside the project"),
        (PROVIDER + REQUIREMENT + 'probe = "fixed.txt"', "needs {id}"),
        (PROVIDER + REQUIREMENT + 'via = ["read"]', "a read leaves nothing to judge"),
        (PROVIDER + REQUIREMENT + 'kind = "evaluation"', "record needs a log or a command"),
        (PROVIDER + REQUIREMENT.replace("prevention", "safety"), "needs a kind"),
        (PROVIDER + REQUIREMENT.replace('"guard"', '"gard"'), "unknown provider 'gard'"),
        (PROVIDER + REQUIREMENT + '[allocations.x]\nproviders = ["other"]', "unknown provider 'other'"),
        (PROVIDER + REQUIREMENT + '[allocations.x]\nproviders = ["guard", "guard"]', "names a provider twice"),
    ],
)
def test_a_faulty_profile_is_refused_with_its_cause(tmp_path, text, problem):
    (tmp_path / "profile.toml").write_text(text)
    with pytest.raises(JacklineError, match=re.escape(problem)):
        load_profile(str(tmp_path / "profile.toml"))


def test_a_shells_own_braces_are_no_mistyped_placeholders(tmp_path):
    hook = "awk '{print}' ${logs}"
    (tmp_path / "profile.toml").write_text(PROVIDER.replace("true", hook) + REQUIREMENT)
    assert load_profile(str(tmp_path / "profile.toml")).providers["guard"].hook == hook


def test_placeholders_stay_text_in_a_command():
    values = {"log": "/a b/$(x)", "loud": True}
    assert filled("guard {log} {loud} ${HOME}", values, quote=True) == "guard '/a b/$(x)' true ${HOME}"
    assert filled({"paths": ["{log}"], "level": 3}, values) == {"paths": ["/a b/$(x)"], "level": 3}
