"""What `verify` accepts and refuses."""

import copy
import hashlib
import json

import pytest

from continuity.core import gaia
from continuity.core.digests import digest, time_receipt
from continuity.core.verify import CONTRACT, verify
from synedre.errors import Refusal

FIXTURES = CONTRACT / "fixtures"
OURS = json.loads((FIXTURES / "valid.json").read_bytes())
GAIA = json.loads((FIXTURES / "valid-gaia.json").read_bytes())


def reason(document):
    with pytest.raises(Refusal) as caught:
        verify(document if isinstance(document, bytes) else json.dumps(document).encode(), "receipt")
    assert caught.value.kind.exit_code == 4
    return caught.value.message


def paths(value, path=()):
    children = value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
    for name, child in children:
        yield (*path, name)
        yield from paths(child, (*path, name))


def changed(document, path, change):
    document = parent = copy.deepcopy(document)
    for name in path[:-1]:
        parent = parent[name]
    parent[path[-1]] = change(parent[path[-1]])
    return document


def nudged(value):
    if isinstance(value, str):
        return value[:-1] + ("1" if value[-1] == "0" else "0")
    return value + 1 if isinstance(value, int) else [*value, "x"] if isinstance(value, list) else value | {"x": 1}


def resealed(document):
    for each in (document["gaia"], document):
        each["receiptDigest"] = gaia.receipt_digest(each)
    return document


def test_a_digest_is_the_domain_a_zero_byte_and_canonical_json():
    expected = hashlib.sha256(b'domain/1\0{"a":[null,true,"\\"\\\\/"],"b":0}').hexdigest()
    assert digest("domain/1", {"b": 0, "a": [None, True, '"\\/']}) == expected


@pytest.mark.parametrize("path", sorted(FIXTURES.iterdir()), ids=lambda path: path.name)
def test_each_shipped_fixture_is_what_its_name_says(path):
    if path.name.startswith("valid"):
        assert verify(path.read_bytes(), path.name).work == OURS["workIdentity"]
    else:
        assert reason(path.read_bytes())


@pytest.mark.parametrize("document", [OURS, GAIA], ids=["ours", "gaia"])
def test_changing_any_field_makes_a_receipt_fail(document):
    for path in paths(document):
        assert reason(changed(document, path, nudged)), path


@pytest.mark.parametrize(
    ("path", "value", "named"),
    [
        (("gaia", "outputArtifact", "bytes"), 9, "decisionDigest"),
        (("gaia", "consumption", "consumerIdentity"), "other", "consumptionDigest"),
        (("gaia", "consumption", "consumedAtRef"), "a" * 64, "consumedAtRef"),
        (("gaia", "consumption", "ordinal"), 0.0, "integer"),
        (("gaia", "workGeneration"), False, "workGeneration"),
        (("gaia", "commitmentDigest"), "a" * 64 + "\n", "commitmentDigest"),
        (("generations", 0, "actorRef"), "ada\n", "actorRef"),
        (("generations", 0, "sessionRef"), OURS["generations"][1]["sessionRef"], "session that it replaces"),
        (("generations", 1, "actorRef"), "other", "successors differ"),
        (("workIdentity",), "a" * 64, "work identities"),
        (("timeReceipts", 2, "sequence"), 4, "time receipt 3"),
        (("steps", 3), "stop", "out of order"),
        (("bus", "wakeIdentity"), "a" * 64, "wakeIdentity"),
        (("bus", "intentDigest"), "a" * 64, "intentDigest"),
        (("bus", "checkpoint"), OURS["bus"]["deliveredAt"], "after the checkpoint"),
        (("authority", "effects"), ["merge"], "authority"),
    ],
)
def test_recomputing_the_outer_digests_does_not_hide_a_change(path, value, named):
    assert named in reason(resealed(changed(OURS, path, lambda _: value)))


@pytest.mark.parametrize(("moment", "named"), [("2001-01-01", "back in time"), ("2999-02-30", "impossible date")])
def test_a_well_chained_time_must_still_be_a_later_date(moment, named):
    def redated(last):
        return time_receipt(last["epoch"], last["sequence"], f"{moment}T00:00:00.000Z", last["previousHead"])

    assert named in reason(resealed(changed(OURS, ("timeReceipts", -1), redated)))


def test_gaias_receipt_is_checked_in_depth_beside_its_time_receipts():
    bundle = {"receipt": GAIA, "timeReceipts": OURS["timeReceipts"]}
    assert "decisionDigest" in verify(json.dumps(bundle).encode(), "bundle").recomputed
    assert "decisionDigest" in reason(changed(bundle, ("timeReceipts",), lambda times: times[:-1]))


@pytest.mark.parametrize(
    "source",
    [b"", b"[]", b"{}", b'{"schema": []}', b'{"receipt": 1}', b"\xff\xfe\xfd", b"[" * 9999, b" " * 70_000],
    ids=len,
)
def test_what_is_no_receipt_is_refused(source):
    assert reason(source)


def test_a_receipt_saved_on_windows_reads_the_same():
    text = json.dumps(OURS, indent=4).replace("\n", "\r\n")
    assert verify(text.encode("utf-8-sig"), "receipt").format == "synedre"
