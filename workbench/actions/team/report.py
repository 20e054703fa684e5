"""`team report`: the trends as Markdown, for a weekly note."""

from collections.abc import Sequence

from workbench.actions.team.detail import sparkline
from workbench.actions.team.trend import Trend
from workbench.model.text import counted
from workbench.model.times import today
from workbench.stores.markdown.inline import literal


def trend_line(trend: Trend) -> str:
    """Weekly bars on one scale, with a mark at the promotion."""
    top = max(trend.weekly_before + trend.weekly_after)
    return f"{sparkline(trend.weekly_before, top)}│{sparkline(trend.weekly_after, top)}"


def report(trends: Sequence[Trend], waiting: int, oldest: str | None) -> str:
    queue = f"{counted(waiting, 'proposal')} in the queue"
    queue += f", the oldest from {oldest[:10]}." if oldest else "."
    lines = [f"# Team rules, {today()}", "", queue, ""]
    if not trends:
        return "\n".join([*lines, "No team rule has been promoted yet.", ""])
    lines += [
        "| Rule | Promoted | Findings a week before | After | By week | Verdict |",
        "|---|---|--:|--:|---|---|",
    ]
    for trend in trends:
        verdict = f"**{trend.verdict}**" if trend.verdict == "recurring" else trend.verdict
        after = "-" if trend.verdict == "no reviews" else f"{trend.after_per_week:.1f}"
        cells = literal(trend.title), trend.promoted, f"{trend.before_per_week:.1f}", after
        lines.append(f"| {' | '.join(cells)} | {trend_line(trend)} | {verdict} |")
    for trend in trends:
        repos = ", ".join(f"{repo} ({count})" for repo, count in trend.repos_after.items())
        lines += ["", f"## {literal(trend.title)}", "", literal(trend.summary), ""]
        lines += [f"- Rule: {literal(trend.path)} ({literal(trend.route)})"]
        lines += [f"- Before: {trend.before}, of which {trend.week_before} in the last week"]
        lines += [f"- After: {trend.after}, of which {trend.week_after} in the first week"]
        lines += [f"- Found since in: {literal(repos)}"] * bool(repos)
    return "\n".join([*lines, ""])
