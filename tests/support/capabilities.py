"""What each driven variant of a harness declares that it can do."""

from jackline.harnesses.health import Site, capabilities_at
from tests.support.harnesses import DRIVERS


def version_of(variant):
    versions = DRIVERS[variant].harness.tested_versions
    return versions[-1] if variant == "opencode1" else versions[0]


def declared(variant):
    site = Site("/project", "/project", {}, (), version_of(variant))
    return capabilities_at(DRIVERS[variant].harness.name, site)
