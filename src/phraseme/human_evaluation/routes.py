"""The routes of the judging page. No response reveals the answer key or other judges' votes."""

from dataclasses import dataclass
from pathlib import Path

from phraseme.formats.lexicons.highlighting import highlight_forms
from phraseme.human_evaluation.database import StudyDatabase, normalize_judge_name
from phraseme.webapp.server import Request, Server

STATIC_DIRECTORY = Path(__file__).with_name("static")


@dataclass(frozen=True)
class JudgementBody:
    """`item` counts from 1. A `judgement` of None retracts the earlier one."""

    item: int
    judgement: bool | None


def start_judging_server(study: StudyDatabase, judge: str, port: int, browser: bool) -> Server:
    """Serve the judging page of `study` for one `judge`, and open it if `browser`."""
    judge = normalize_judge_name(judge)
    items = [
        {
            "expression": item.expression,
            "example": highlight_forms(item.example, [item.expression, *item.forms.split("\n")]),
        }
        for item in study.items
    ]

    def get_items(_: Request) -> object:
        judgements = study.read_judgements_by(judge)
        return {
            "judge": judge,
            "language": study.metadata["language"],
            "direction": "rtl" if study.metadata["right_to_left"] else "ltr",
            "guidelines": study.guidelines,
            "items": [
                {**item, "judgement": judgements.get(number)}
                for number, item in enumerate(items, 1)
            ],
        }

    def record_judgement(request: Request) -> None:
        body = request.read_json(JudgementBody)
        study.record_judgements(judge, {body.item: body.judgement})

    routes = {"GET items": get_items, "POST judgement": record_judgement}
    server = Server(routes, STATIC_DIRECTORY, port)
    if browser:
        server.open_in_browser()
    return server
