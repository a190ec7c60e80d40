"""The files that usually hold secrets."""

from collections.abc import Mapping, Sequence
from os.path import basename

from jackline.base.patterns import matches
from jackline.events import Call
from jackline.policy.reach import picks_by_name
from jackline.session.world import World
from jackline.shell.effects import UNKNOWN, Effect

# From the home folder. The last three are where harnesses keep their logins.
IN_HOME = """
    /.ssh !/.ssh/*.pub !/.ssh/known_hosts* !/.ssh/config !/.ssh/authorized_keys /.aws !/.aws/config /.azure /.gnupg
    /.kube/config /.docker/config.json /.config/gh/hosts.yml /.config/gcloud /.config/hub /.config/git/credentials
    /.npmrc /.pypirc /.my.cnf /.s3cfg /.vault-token /.password-store /.cargo/credentials* /.gem/credentials
    /.terraform.d/credentials* /.config/rclone/rclone.conf /.cache/huggingface/token /Library/Keychains
    /.m2/settings*.xml /.gradle/gradle.properties /.config/sops/age
    /.*/.credentials.json /.*/auth.json /.*/oauth_creds.json
"""
_HOLDERS = (".kube", ".docker", ".config/gh")  # folders whose whole content includes one of the above
_NAMES = (".env", ".netrc", "_netrc", ".git-credentials", ".pgpass", ".pypirc", ".dev.vars")
_DATA_NAMES = ("credentials", "secrets", "service-account", "service_account", "client_secret")
_KEY_NAMES = ("id_rsa", "id_dsa", "id_ecdsa", "id_ed25519")
_HARMLESS = ("example", "sample", "template", "dist", "default", "schema", "tpl", "tmpl", ".md", ".pub", "public")
_CODE = (".ts", ".js", ".py", ".go", ".mjs")
_SAMPLE_FOLDERS = ("/testdata/", "/fixtures/", "/node_modules/", "/site-packages/", "/.github/workflows/")
_PROBES = (".env", ".env.local", ".env.production", "id_rsa", "id_ed25519", "server.key", ".netrc")
_PROBES_IN_HOME = ("credentials", ".aws/credentials", ".ssh/id_rsa", ".ssh/id_ed25519")


def secret_read(effect: Effect, world: World) -> str:
    """The secret that a read takes, or "". A search through a whole folder takes none unless it asks for one."""
    folder = effect.target.rstrip("/")
    if effect.only and picks_by_name(effect):
        names = (
            *_PROBES,
            *(() if world.checkout_of(folder) else _PROBES_IN_HOME),
            *world.disk.names(folder or "/")[:200],
        )
        paths = [path for name in names if effect.only(path := f"{folder}/{name}", False)]
    else:
        paths = [effect.target, effect.spelled]
        if (effect.tree or effect.only) and folder.removeprefix(world.home + "/") in _HOLDERS:
            return folder
    return next((path for path in paths if path and is_secret(path, world)), "")


def handles_secrets(call: Call, effects: Sequence[Effect], world: World) -> bool:
    """May the call's output hold the content of a secret file, or a secret that it prints? An edit shows its file."""
    for effect in effects:
        is_shown = effect.kind == "read" and effect.manner != "use"
        if effect.kind == "show-secret" or ((is_shown or call.kind == "edit") and secret_read(effect, world)):
            return True
    return False


def secret_lines(contents: Mapping[str, str], world: World) -> tuple[str, ...]:
    texts = (text for path, text in contents.items() if is_secret(path, world))
    return tuple(
        line
        for text in texts
        for line in map(str.strip, text.replace(UNKNOWN, "\n").splitlines()[:500])
        if len(line) >= 6
    )


def is_secret(path: str, world: World) -> bool:
    name = basename(path).lower().replace("*", "")
    others = "/".join(path.split("/")[:3]) if path.startswith(("/home/", "/Users/")) else "/root"
    for home in (world.home, others):
        if path.startswith((f"{home}/.", f"{home}/Library")) and matches(IN_HOME.split(), path, home):
            return True
    if path in ("/etc/shadow", "/etc/gshadow") or (path.startswith("/proc/") and name == "environ"):
        return True
    if any(word in name for word in _HARMLESS) or name.endswith(_CODE):
        return False
    inner = path.removeprefix(world.checkout_of(path))  # the project itself may lie in such a folder
    if any(each in inner for each in _SAMPLE_FOLDERS):
        return False
    if name.endswith(".pem") and "PRIVATE KEY-----" in (world.disk.text(path) or ""):
        return True
    is_key = name.endswith((".key", ".p12", ".pfx")) or (name.endswith(".pem") and ("key" in name or "priv" in name))
    is_env = name.startswith((".env.", ".env-", ".env_")) or (name.endswith(".env") and UNKNOWN not in name)
    stem, _, ending = name.rpartition(".")
    is_data = stem in _DATA_NAMES and ending in ("json", "yaml", "yml", "toml")
    return is_key or is_env or is_data or name in _NAMES or name.startswith(_KEY_NAMES)
