"""The usual names of the columns in a table of posts."""

from corpora.post_rows.private import MARKS
from corpora.source import Source
from corpora.tables.columns import Cells, Columns

NAMES = {
    "text": "text body content contents bodymarkdown bodyhtml html markdown questionbody "
    "questiontext posttext postbody description abstract message question post answer comment "
    "document article sentence cooked raw plainbody bodytext htmlbody selftext desc excerpt title",
    "title": "title questiontitle posttitle topictitle issuetitle subject headline summary "
    "shortdescription",
    "tags": "tags taglist tagnames questiontags labels labelnames categories keywords topics cats "
    "subjects subjecturis",
    "tag": "tag tagname labeltext labelname label category topic",
    "id": "id postid answerid questionid issuekey ticketid issueid issuenumber number documentid",
    "parent": "parentid questionid",
    "type": "posttypeid",
    "thread": "thread threadid",
    "position": "postnumber",
    "url": "htmlurl weburl permalink url link",
    "defines": "defines",
    "mentions": "mentions",
    "spans": "spans entities ents annotations completions",
    "replies": "comments replies",
    "updated": "updated updatedat sysupdatedon updatedon lastupdated lastmodified lastmodifieddate "
    "modified lastchangetime lastactivitydate",
}


def post_columns(source: Source) -> Columns:
    """The columns of a table of posts, before the table has been looked at."""
    tags = [] if source.tags_path else source.tag_columns  # Else they are the second table's.
    named = {
        **numbered("text", source.text_columns),
        **numbered("tags", tags),
        **numbered("replies", source.reply_columns),
    }
    open_roles = {"text": None, "title": source.title, "tags": None, "id": source.id}
    configured = open_roles | named
    return Columns(NAMES, ("text",), configured=configured, nested=True, marks=frozenset(MARKS))


def numbered(role: str, names: list[str]) -> dict[str, str]:
    """A role for each of its several columns: "text", "text 2" and so on."""
    return {f"{role} {at}" if at > 1 else role: name for at, name in enumerate(names, 1)}


def all_of(role: str, cells: Cells) -> list:
    """What each of the role's columns holds."""
    return [cell for key, cell in cells.items() if key == role or key.startswith(role + " ")]
