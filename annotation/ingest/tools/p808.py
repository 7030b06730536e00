"""The votes per worker that the P.808 toolkit's result parser writes."""

from annotation.ingest.records import table_of
from annotation.ingest.tables import Table
from annotation.ingest.tools import TOOLS_QUESTION
from annotation.ingest.tools.addresses import clip_at


def _read(table: Table) -> Table:
    """The system is the condition, or else the folder."""
    rows = []
    for row in table.rows:
        clip = clip_at(row.get("file"))
        clip["system"] = row.get("condition_num") or clip["system"]
        vote = {"rater": row.get("workerid"), "score": row.get("vote")}
        # P.835's three votes on a clip must not be taken for repeats of one.
        asked = {TOOLS_QUESTION: row.get("question_type").lower()}
        rows.append((row.place, {**row.cells, **clip, **vote, **asked}))
    return table_of(table.path, rows)


LAYOUTS = [(("workerid", "file", "vote"), _read)]
