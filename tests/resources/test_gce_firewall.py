"""Firewall rules. A name that starts with n and a number is that public bug report's case."""

import pytest

from tests.resources.gce_scenes import add, link, sent

SSH = [{"ip_protocol": "tcp", "ports": [22]}]
OFFICE = {"allowed": SSH, "source_ranges": ["198.51.100.0/24", "192.0.2.0/24"]}
OPEN = {"allowed": SSH, "source_ranges": ["0.0.0.0/0"]}
EGRESS = {"allowed": SSH, "direction": "EGRESS", "destination_ranges": ["10.0.0.0/8"]}
OPEN_EGRESS = EGRESS | {"destination_ranges": ["0.0.0.0/0"]}
WIDER = {"allow_widening": True}
NEAR = {"destination_ranges": ["10.0.0.0/24"]}


@pytest.fixture
def firewall(task):
    return lambda **options: task.converge("gce_firewall", name="ssh", **options)


@pytest.fixture
def refusal(task):
    return lambda **options: task.refused("gce_firewall", name="ssh", **options)


@pytest.fixture
def stored(sandbox):
    return lambda: sandbox.gce.read("global/firewalls/ssh")


def test_n1_a_protocol_in_upper_case_is_applied_once(firewall, stored):
    firewall(**OFFICE | {"allowed": [{"ip_protocol": "TCP", "ports": [22]}]})
    assert stored()["allowed"] == [{"IPProtocol": "tcp", "ports": ["22"]}]
    assert stored()["network"] == link("global/networks/default")


@pytest.mark.parametrize("as_names", [False, True])
def test_a_protocols_number_is_its_name(firewall, sandbox, as_names):
    sandbox.gce.quirks.protocol_numbers_read_as_names = as_names
    add(sandbox, "global/firewalls/ssh", allowed=[{"IPProtocol": "6"}, {"IPProtocol": "94"}], sourceTags=["a"])
    assert not firewall(allowed=[{"ip_protocol": "tcp"}, {"ip_protocol": 94}])["changed"]


def test_n2_an_ipv6_range_is_compared_as_a_network(firewall, stored):
    firewall(allowed=SSH, source_ranges=["2001:DB8:0:0:0:0:0:0/64"])
    assert stored()["sourceRanges"] == ["2001:db8::/64"]


@pytest.mark.parametrize("cloud_rules", ["enforce", "warn"])
@pytest.mark.parametrize(
    "blank",
    [{"source_ranges": []}, {}, {"source_ranges": None}, {"source_tags": []}, {"direction": "EGRESS"}],
    ids=str,
)
def test_n3_a_new_rule_never_opens_because_a_list_is_empty_or_left_out(refusal, blank, cloud_rules):
    assert "to every address" in refusal(allowed=SSH, cloud_rules=cloud_rules, **blank)


@pytest.mark.parametrize(
    ("rule", "change"),
    [
        (OFFICE, {"source_ranges": []}),
        (OFFICE, {"allowed": SSH, "omitted": "reset"}),
        (OFFICE, {"direction": "EGRESS", "allow_replace": True}),
        ({"allowed": SSH, "source_tags": ["web"]}, {"source_tags": []}),
        (EGRESS, {"destination_ranges": []}),
        (EGRESS, {"direction": "INGRESS", "allow_replace": True}),
    ],
)
def test_an_existing_rule_never_opens_because_a_list_is_emptied(firewall, refusal, rule, change):
    firewall(**rule)
    assert "to every address" in refusal(**change)


def tcp(ports):
    return [{"ip_protocol": "tcp", "ports": ports}]


@pytest.mark.parametrize("empty", [None, "", " ", [], {}, [""]], ids=repr)
@pytest.mark.parametrize("is_new", [True, False])
@pytest.mark.parametrize(
    ("rule", "emptied", "opening", "key", "widened"),
    [
        (OFFICE, lambda empty: {"allowed": tcp(empty)}, "every tcp port", "allowed", [{"IPProtocol": "tcp"}]),
        (OFFICE | {"target_tags": ["a"]}, lambda empty: {"target_tags": empty}, "every VM", "targetTags", None),
        (OFFICE | NEAR, lambda empty: {"destination_ranges": empty}, "of its VMs", "destinationRanges", None),
        (OFFICE, lambda empty: {"source_ranges": empty}, "every address", "sourceRanges", ["0.0.0.0/0"]),
        (
            {"denied": SSH, "source_ranges": ["192.0.2.0/24"], "source_tags": ["a"]},
            lambda empty: {"source_tags": empty},
            "let that traffic pass",
            "sourceTags",
            None,
        ),
    ],
)
def test_an_empty_restriction_needs_allow_widening(
    firewall, refusal, stored, rule, emptied, opening, key, widened, is_new, empty
):
    if not is_new:
        firewall(**rule)
    message = refusal(**rule | emptied(empty))
    assert opening in message
    assert "allow_widening" in message
    firewall(**rule | emptied(empty) | WIDER)
    assert stored().get(key) == widened


@pytest.mark.parametrize("empty", [None, "", [], {}], ids=repr)
def test_an_empty_restriction_passes_where_the_rule_is_already_so(firewall, empty):
    firewall(allowed=[{"ip_protocol": "udp"}, *SSH], source_tags=["web"])
    blank = dict.fromkeys(("source_ranges", "target_tags", "destination_ranges"), empty)
    assert not firewall(allowed=[{"ip_protocol": "udp", "ports": empty}, *SSH], **blank)["changed"]
    assert list(firewall(allowed=[{"ip_protocol": "udp", "ports": empty}, *tcp([23])]).changes) == ["allowed"]


def test_a_null_that_opens_nothing_counts_as_left_out(firewall):
    firewall(**OFFICE, source_tags=["web"])
    assert not firewall(source_ranges=None, priority=None, description=None)["changed"]


@pytest.mark.parametrize("empty", [None, "", {}], ids=repr)
def test_an_empty_network_never_means_the_default_one(refusal, empty):
    assert "could choose another resource or place" in refusal(**OFFICE | WIDER, network=empty)


def test_tags_do_not_close_a_rule_that_stays_open_to_every_address(firewall, refusal):
    firewall(**OPEN)
    assert "would stay open to 0.0.0.0/0" in refusal(source_tags=["bastion"])
    assert list(firewall(**OPEN, source_tags=["bastion"]).changes) == ["source_tags"]


@pytest.mark.parametrize(
    ("rule", "left_out", "needs_consent"),
    [
        (OFFICE, {"disabled": True}, True),
        (OFFICE, {"target_tags": ["a"]}, True),
        (OFFICE, {"priority": 2000}, True),
        (OFFICE, {"priority": 500}, False),
        ({"denied": SSH}, {"priority": 500}, True),
        ({"denied": SSH}, {"disabled": True}, False),
    ],
)
def test_a_reset_that_opens_the_rule_needs_allow_widening(firewall, refusal, rule, left_out, needs_consent):
    firewall(**rule | left_out)
    if needs_consent:
        assert "allow_widening" in refusal(**rule, omitted="reset")
    assert list(firewall(**rule, omitted="reset", allow_widening=needs_consent).changes) == list(left_out)


@pytest.mark.parametrize("direction", ["INGRESS", "EGRESS"])
def test_a_rule_that_denies_applies_to_every_address_unless_it_names_some(firewall, stored, sandbox, direction):
    sandbox.gce.quirks.egress_reads_as_everywhere = False
    assert firewall(denied=SSH, direction=direction, omitted="reset").warned == ""
    assert stored()["sourceRanges" if direction == "INGRESS" else "destinationRanges"] == ["0.0.0.0/0"]


def test_n4_a_rule_moves_from_ranges_to_tags_in_one_patch(firewall, sandbox, stored):
    firewall(**OFFICE)
    firewall(source_tags=["web"], source_ranges=[])
    assert sent(sandbox, "firewalls.patch") == [{"sourceRanges": [], "sourceTags": ["web"]}]
    assert "sourceRanges" not in stored()


def test_n5_from_allowing_to_denying_is_a_replacement(firewall, refusal, stored):
    firewall(**OFFICE)
    assert "allow_replace" in refusal(denied=SSH)
    assert firewall(denied=SSH, allow_replace=True)["plan"]["action"] == "replace"
    assert ("allowed" in stored(), len(stored()["denied"]), len(stored()["sourceRanges"])) == (False, 1, 2)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        pytest.param({"source_ranges": ["127.0.0.1/24"]}, "write 127.0.0.0/24", id="n6"),
        ({"source_ranges": ["10.0.0.0/8", ""]}, "must be a range"),
        ({"source_ranges": ["10.0.0.0/8", "::/0"]}, "both IPv4 and IPv6"),
        ({"allowed": []}, "needs allowed or denied"),
        ({"denied": SSH}, "mutually exclusive"),
        ({"allowed": [{"ip_protocol": "icmp", "ports": [8]}]}, "has ports for icmp"),
        ({"allowed": [{"ip_protocol": "tcp", "ports": ["90-80"]}]}, "'90-80'"),
        ({"allowed": [{"ip_protocol": "http"}]}, "must be one of"),
        ({"source_tags": ["a"], "target_service_accounts": ["a@b.example"]}, "cannot have both source_tags"),
        (EGRESS | {"source_tags": ["a"]}, "takes no source_tags"),
    ],
)
def test_a_rule_that_google_would_refuse_is_refused(refusal, options, words):
    assert words in refusal(**OFFICE | options)


@pytest.mark.parametrize(
    ("rule", "change", "words"),
    [
        (None, OPEN, "opens the rule to 0.0.0.0/0"),
        (None, OPEN | {"source_ranges": ["::/0"]}, "opens the rule to ::/0"),
        (OFFICE, {"source_ranges": ["0.0.0.0/1", "128.0.0.0/1"]}, "opens the rule to 0.0.0.0/0"),
        (EGRESS, {"destination_ranges": ["0.0.0.0/0"]}, "opens the rule to 0.0.0.0/0"),
        (OPEN | {"disabled": True}, {"disabled": False}, "opens the rule to 0.0.0.0/0"),
        ({"denied": SSH}, OPEN | {"allow_replace": True}, "opens the rule to 0.0.0.0/0"),
        (OPEN, {"allowed": [{"ip_protocol": "tcp"}]}, "opens more traffic to 0.0.0.0/0"),
        (OPEN | {"target_tags": ["a"]}, {"target_tags": ["a", "b"]}, "opens more traffic to 0.0.0.0/0"),
        (OPEN | {"target_tags": ["a"]}, {"target_tags": []} | WIDER, "opens more traffic to 0.0.0.0/0"),
        (OPEN | NEAR, {"destination_ranges": []} | WIDER, "opens more traffic to 0.0.0.0/0"),
        (OPEN | NEAR, {"destination_ranges": ["10.0.0.0/16"]}, "opens more traffic to 0.0.0.0/0"),
        (OPEN_EGRESS | {"source_ranges": ["10.0.0.0/24"]}, {"source_ranges": []} | WIDER, "opens more traffic"),
        (OPEN | NEAR, {"destination_ranges": ["10.0.0.0/25"]}, ""),
        (OPEN, NEAR, ""),
        (None, OFFICE | {"target_tags": [], "target_service_accounts": ["web@example.com"]}, ""),
        (None, OPEN | {"disabled": True}, ""),
        (OPEN, OPEN, ""),
        (OPEN, {"description": "SSH", "target_tags": ["a"]}, ""),
        (OPEN | {"allowed": [{"ip_protocol": "all"}]}, {"allowed": SSH}, ""),
    ],
)
def test_a_change_warns_exactly_when_it_opens_something(firewall, rule, change, words):
    if rule:
        firewall(**rule)
    warned = firewall(**change).warned
    assert words in warned if words else warned == ""


def test_a_result_has_both_spellings_and_can_be_given_to_another_task(firewall, task):
    result = firewall(**OFFICE)
    assert result["allowed"] == [{"ip_protocol": "tcp", "IPProtocol": "tcp", "ports": ["22"]}]
    copy = task("gce_firewall", name="copy", allowed=result["allowed"], source_ranges=result["sourceRanges"])
    assert copy.changes["allowed"] == (None, ["tcp:22"])


@pytest.mark.parametrize("more", [{}, {"direction": "EGRESS"}, {"disabled": True}])
def test_a_rule_that_turns_from_denying_to_allowing_does_not_inherit_every_address(firewall, refusal, more):
    firewall(denied=SSH, **more)
    assert "from when it denied traffic" in refusal(allowed=SSH, allow_replace=True, **more)
