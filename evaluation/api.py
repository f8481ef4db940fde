"""The API's routes for golden questions and runs. They are for a collection's editors."""

from uuid import UUID

from ninja import File, Form, Query, Router, Status, UploadedFile

from answers.conversations.access import answer_for
from evaluation import access
from evaluation.golden.cases import with_evidence
from evaluation.golden.entries import Entry
from evaluation.golden.files import read_questions
from evaluation.golden.from_feedback import Proposal
from evaluation.golden.naming import Names
from evaluation.golden.questions import add_question, change_question, import_cases
from evaluation.models import Run
from evaluation.runs import queue_run
from evaluation.schemas import FromAnswerIn, ImportOut, QuestionOut, RunIn, RunOut, question_out
from evaluation.scores.comparing import Comparison, compare
from evaluation.scores.trials import Trial, trials_in
from foundation.api import ApiRequest, Listing, Paging
from ingestion.corpus.access import collection_for

router = Router(tags=["Evaluation"])


@router.get("/collections/{uuid:collection_id}/questions", response=Listing[QuestionOut])
def list_questions(request: ApiRequest, collection_id: UUID, paging: Query[Paging]) -> Listing[QuestionOut]:
    collection = collection_for(request.auth, collection_id, editing=True)
    questions = with_evidence(access.questions_for(request.auth).filter(collection=collection))
    return Listing(items=list(map(question_out, questions[paging.rows])), count=questions.count())


@router.post("/collections/{uuid:collection_id}/questions", response={201: QuestionOut})
def post_question(request: ApiRequest, collection_id: UUID, body: Entry) -> Status[QuestionOut]:
    """In the form of one line of a file."""
    collection = collection_for(request.auth, collection_id, editing=True)
    return Status(201, question_out(add_question(collection, Names(collection).case_of(body))))


@router.post("/collections/{uuid:collection_id}/questions/import", response=ImportOut)
def import_questions(
    request: ApiRequest, collection_id: UUID, file: File[UploadedFile], skip_missing: Form[bool] = False
) -> ImportOut:
    """A JSONL file, whole or not at all. `skip_missing` leaves out questions about documents that are not there."""
    collection = collection_for(request.auth, collection_id, editing=True)
    read = read_questions(file, collection, skip_missing)
    return ImportOut(**vars(import_cases(collection, read.cases)), skipped=read.skipped)


@router.get("/questions/{uuid:question_id}", response=QuestionOut)
def get_question(request: ApiRequest, question_id: UUID) -> QuestionOut:
    return question_out(access.question_for(request.auth, question_id))


@router.put("/questions/{uuid:question_id}", response=QuestionOut)
def put_question(request: ApiRequest, question_id: UUID, body: Entry) -> QuestionOut:
    """Replaces the question, and approves it."""
    question = access.question_for(request.auth, question_id)
    return question_out(change_question(question, Names(question.collection).case_of(body)))


@router.delete("/questions/{uuid:question_id}", response={204: None})
def delete_question(request: ApiRequest, question_id: UUID) -> Status[None]:
    access.question_for(request.auth, question_id).delete()
    return Status(204, None)


@router.post("/answers/{uuid:answer_id}/question", response={201: QuestionOut})
def question_from_answer(request: ApiRequest, answer_id: UUID, body: FromAnswerIn) -> Status[QuestionOut]:
    """From one of your answers that has feedback. A viewer's question waits for an editor's approval."""
    proposal = Proposal(request.auth, answer_for(request.auth, answer_id))
    given = body.answers is not None
    answers = body.answers if body.answers is not None else proposal.answers
    unanswerable = not (answers or proposal.evidence) if given else proposal.unanswerable
    question = proposal.accept(body.collection, body.question or proposal.question, answers, unanswerable)
    return Status(201, question_out(question))


@router.post("/collections/{uuid:collection_id}/runs", response={202: RunOut})
def start_run(request: ApiRequest, collection_id: UUID, body: RunIn) -> Status[Run]:
    """Runs the approved questions in the background. Ask for the run until it is `done` or `failed`."""
    collection = collection_for(request.auth, collection_id, editing=True)
    return Status(202, queue_run(collection, body.label, body.ask, body.without))


@router.get("/collections/{uuid:collection_id}/runs", response=Listing[RunOut])
def list_runs(request: ApiRequest, collection_id: UUID, paging: Query[Paging]) -> Listing[RunOut]:
    """The newest first."""
    runs = collection_for(request.auth, collection_id, editing=True).runs.all()
    return Listing(items=list(map(RunOut.model_validate, runs[paging.rows])), count=runs.count())


@router.get("/runs/{uuid:run_id}", response=RunOut)
def get_run(request: ApiRequest, run_id: UUID) -> Run:
    return access.run_for(request.auth, run_id)


@router.delete("/runs/{uuid:run_id}", response={204: None})
def delete_run(request: ApiRequest, run_id: UUID) -> Status[None]:
    """Also stops a run that is under way."""
    access.run_for(request.auth, run_id).delete()
    return Status(204, None)


@router.get("/runs/{uuid:run_id}/results", response=Listing[Trial])
def list_results(request: ApiRequest, run_id: UUID, paging: Query[Paging]) -> Listing[Trial]:
    results = access.live_results().filter(run=access.run_for(request.auth, run_id))
    return Listing(items=trials_in(results[paging.rows]), count=results.count())


@router.get("/runs/{uuid:before_id}/compare/{uuid:after_id}", response=Comparison)
def compare_runs(request: ApiRequest, before_id: UUID, after_id: UUID, paging: Query[Paging]) -> Comparison:
    """Question by question, those that got worse first. `limit` and `offset` apply to the pairs."""
    comparison = compare(access.run_for(request.auth, before_id), access.run_for(request.auth, after_id))
    return comparison.model_copy(update={"pairs": comparison.pairs[paging.rows]})
