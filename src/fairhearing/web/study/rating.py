"""A rater's batch: the instructions, one page a task, a review, and the completion code."""

from fastapi import APIRouter, Request, Response

from fairhearing.study.visit import Reply, Stage, Task, Visit
from fairhearing.web.study.site import Form, Site, ThisSite, go_to, onward

router = APIRouter()


@router.get("/instructions")
def instructions(request: Request, site: ThisSite) -> Response:
    """Explain the work, and say how much of it there is."""
    with site.visit(request) as visit:
        if visit.stage is not Stage.RATING:
            return onward(visit)
        return site.rater_page("instructions", visit)


@router.get("/task/{task_id}")
def show_task(task_id: int, request: Request, site: ThisSite) -> Response:
    """Show a text and its questions, with any answers already given."""
    with site.visit(request) as visit:
        if visit.stage is not Stage.RATING:
            return onward(visit)
        task = visit.task(task_id)
        if task is None:
            return site.notice("not_in_batch", status=404)
        reply = Reply(visit.answers(task), {})
        if task.kind == "practice" and task.state == "answered":
            given = reply.answers.get(site.design.questions[0].name, "")
            return site.rater_page("feedback", visit, task=task, given=given)
        visit.show(task)
        return _task_page(site, visit, task, reply)


@router.post("/task/{task_id}")
def answer_task(task_id: int, request: Request, site: ThisSite, form: Form) -> Response:
    """Store an answer. The redirect, which acknowledges it, leaves only after the commit."""
    with site.visit(request) as visit:
        task = visit.task(task_id)
        if task is None or visit.stage is not Stage.RATING:
            return site.notice("not_in_batch", status=404)
        reply = Reply.read(visit.asks, form)
        if reply.problems:
            return _task_page(site, visit, task, reply)
        visit.answer(task, reply.answers)
        return go_to(f"/task/{task.id}", visit) if task.kind == "practice" else onward(visit)


@router.post("/task/{task_id}/skip")
def skip_task(task_id: int, request: Request, site: ThisSite) -> Response:
    """Move on without answering."""
    with site.visit(request) as visit:
        task = visit.task(task_id)
        if task is None or visit.stage is not Stage.RATING:
            return site.notice("not_in_batch", status=404)
        visit.skip(task)
        return onward(visit)


@router.get("/review")
def review(request: Request, site: ThisSite) -> Response:
    """Offer the skipped texts once more before the batch is handed in."""
    with site.visit(request) as visit:
        if visit.stage is not Stage.RATING or visit.next_task:
            return onward(visit)
        visit.stop_clocks()
        return site.rater_page("review", visit)


@router.post("/finish")
def finish(request: Request, site: ThisSite) -> Response:
    """Hand the batch in, if every task is answered or skipped, and some item is answered."""
    with site.visit(request) as visit:
        if visit.stage is Stage.RATING and not visit.next_task and visit.has_rated:
            visit.finish()
        return onward(visit)


@router.get("/end")
def end(request: Request, site: ThisSite) -> Response:
    """Give the completion code, or say why there is no work."""
    with site.visit(request) as visit:
        if visit.stage in (Stage.PROFILE, Stage.RATING):
            return onward(visit)
        if visit.stage is Stage.DONE:
            return site.rater_page("done", visit)
        return site.rater_page("no_work", visit, full=visit.stage is Stage.NOTHING_LEFT)


def _task_page(site: Site, visit: Visit, task: Task, reply: Reply) -> Response:
    status = 422 if reply.problems else 200
    return site.rater_page("task", visit, status=status, task=task, reply=reply)
