"""A reviewer's answers and approval. All of it is the user's own words, so `suppress` keeps it."""

from collections import Counter
from datetime import date

from shoal import words
from shoal.analysis.review import Answer, Review
from shoal.checks.finding import Finding
from shoal.content import code, strong

_PAST = {"accepted": "accepted", "mitigated": "mitigated", "open": "left open"}


def _by(who: str, day: date | None) -> str:
    return f"by {who}" + (f" on {day.day} {day:%B %Y}" if day else "")


def _answer(answer: Answer) -> str:
    said = answer.response
    rest = f"{_by(said.by, said.date)}: {words.sentence(said.why)}"
    if answer.lapsed:
        return f"{strong('Lapsed:')} an earlier finding was {_PAST[said.answer]} {rest}"
    return f"{strong(words.capital(_PAST[said.answer]))} {rest}"


def beside(review: Review, finding: Finding) -> str:
    """The reviewer's answers to a finding, and its key if no current answer exists."""
    answers, key = review.answers_to(finding), review.key(finding)
    said = list(map(_answer, answers))
    if key and all(answer.lapsed for answer in answers):
        said.append(f"Key: {code(key)}.")
    return " ".join(said)


def current_answer(review: Review, finding: Finding) -> str:
    """The reviewer's current answer to a finding, if there is one."""
    return " ".join(_answer(a) for a in review.answers_to(finding) if not a.lapsed)


def stray_answers(review: Review, findings: tuple[Finding, ...]) -> list[str]:
    """The answers whose findings no longer appear."""
    placed = [answer for finding in findings for answer in review.answers_to(finding)]
    return [f"{_answer(a)} Key: {code(a.key)}." for a in review.answers if a not in placed]


def approval(review: Review) -> str:
    """Who approved this run, or that they approved another; empty if no one is recorded."""
    given = review.sign_off
    if given is None:
        return ""
    if review.signed:
        said = f"{strong('Signed off')} {_by(given.by, given.date)}, as run {code(given.digest)}."
        return f"{said} {words.sentence(given.note or '')}".strip()
    return (
        f"{strong('The sign-off is out of date.')} The approval {_by(given.by, given.date)} was of "
        f"run {code(given.digest)}. The data, settings or figures differ in this run, "
        f"{code(review.digest)}."
    )


def review_points(review: Review) -> list[str]:
    """For page one: how far the findings are answered, and any approval."""
    tally = Counter(_PAST[a.response.answer] for a in review.answers if not a.lapsed)
    tally["not answered"] = len(review.doubts) - tally.total()
    said = [f"{words.count(n, 'finding')} {what}" for what, n in tally.items() if n]
    answers = f"{words.capital(words.listing(said))}. " * bool(said)
    if lapsed := sum(answer.lapsed for answer in review.answers):
        why = words.agree(lapsed, "has lapsed: its finding has", "have lapsed: their findings have")
        answers += f"{words.capital(words.count(lapsed, 'answer'))} {why} changed or gone."
    points = [f"{strong('Responses.')} {answers.strip()}" * bool(review.answers), approval(review)]
    return list(filter(None, points))
