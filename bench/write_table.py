"""A report as Markdown."""

from collections.abc import Iterable, Sequence

from report import CLEAR_LEAD, Contest, Report, lead_text
from table_rows import OUTSIDE_PEERS, WORKLOADS


def number(time: float | None) -> str:
    return "" if time is None else f"{time:,.{1 if time < 100 else 0}f}"


def table(headings: Sequence[str], alignments: str, rows: Iterable[Sequence[str]]) -> str:
    """`alignments` has an l or an r for each column."""
    rule = "|" + "".join("--:|" if side == "r" else "---|" for side in alignments)
    first, *rest = ("| " + " | ".join(cells) + " |" for cells in (headings, *rows))
    return "\n".join([first, rule, *rest])


def contest_table(contests: dict[str, Contest | None]) -> str:
    def cells(name: str, contest: Contest) -> list[str]:
        lead = "" if contest.lead is None else lead_text(contest.lead)
        return [
            *(f"`{name}`", WORKLOADS[name].work, number(contest.cldet)),
            *(contest.peer or "none was run", number(contest.peer_time)),
            f"**{lead}**" if contest.lead and contest.lead < CLEAR_LEAD else lead,
        ]

    headings = ("Name", "Work", "cldet", "Strongest peer", "Its time", "Lead")
    return table(headings, "llrlrr", (cells(name, c) for name, c in contests.items() if c))


def peer_table(report: Report) -> str:
    times = {row.name: row.device_peers | row.host_peers for row in report.rows}
    peers = sorted({peer for own in times.values() for peer in own})
    rows = (
        [f"`{row.name}`", number(row.transfer), *(number(times[row.name].get(p)) for p in peers)]
        for row in report.rows
    )
    return table(("Name", "Transfer", *peers), "l" + "r" * (len(peers) + 1), rows)


def outside_section(report: Report) -> list[str]:
    rows = [
        [f"`{row.name}`", number(row.on_device), peer, f"{time:,}", lead_text(time / row.on_device)]
        for row in report.rows
        for peer, time in report.outside_times(row).items()
        if row.on_device
    ]
    if not rows:
        return []
    return [
        "### Figures from outside these benchmarks",
        "These peers were timed once on an H100, in another run, by programs that are not in this\n"
        "repository. Their inputs were on the device.",
        table(("Name", "cldet", "Peer", "Its time", "Lead"), "lrlrr", rows),
        "\n".join(f"- **{name}**: {peer.source}" for name, peer in OUTSIDE_PEERS.items()),
    ]


def markdown(report: Report) -> str:
    paragraphs = [
        f"Median µs on {report.device} ({report.driver}), on {report.data}.\n"
        f"The peers are {report.peers}.\n"
        f"**The floor is {number(report.floor)} µs**: one empty kernel and a finish. The lead is "
        f"the peer's time over\ncldet's. It is bold under {CLEAR_LEAD}x, and under 1x cldet loses.",
        "### Inputs on the device",
        "cldet leaves its results there. A peer on the CPU pays for a transfer to pinned memory.",
        contest_table({row.name: row.with_inputs_on_device() for row in report.rows}),
        "### Inputs on the host",
        "cldet uploads from pageable memory and reads its results back. A peer on the device pays\n"
        "only for a transfer from pinned memory.",
        contest_table({row.name: row.with_inputs_on_host() for row in report.rows}),
        "### Every peer, without transfers",
        "A transfer is timed on its own and added. Peers get their inputs in the type that they\n"
        "need, at no cost. A blank was not run: the peer lacks the operation, or takes seconds.",
        peer_table(report),
        *outside_section(report),
    ]
    return "\n\n".join(paragraphs) + "\n"
