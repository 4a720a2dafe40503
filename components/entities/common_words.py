"""English words that name nothing, however they are written."""

_GRAMMAR = """
    a about above across after again against all almost along already also although always am among
    an and another any anyone anything are aren around as at be because been before being below
    between beyond both but by can cannot could couldn did didn do does doesn doing don done down
    during e.g each eg either else etc even ever every everybody everyone everything few for from
    further furthermore had has have having he hello hence her here hers hey hi him his how however
    i i.e ie if in instead into is isn it its itself just let like likewise many may maybe me
    meanwhile might more moreover most much must my myself neither never nevertheless no nobody
    none nor not nothing now of off often oh ok okay on once one only onto or other others
    otherwise our ours out over own per perhaps please rather same several shall she should
    shouldn since so some someone something sometimes sorry still such than thank thanks that the
    their them then there therefore these they this those though through throughout thus to too
    toward towards under unless unlike until up upon us very via vs was we well were what whatever
    when whenever where whereas wherever whether which while who whoever whom whose why will with
    within without won would wouldn yes yet you your yours yourself
"""
# What a link or a heading says when it only points the way.
_SIGNPOSTS = """
    additional appendix article background click conclusion contents details doc docs document
    documentation edit example examples faq faqs fyi general guide home index info information
    instructions introduction learn link links misc miscellaneous next note notes optional overview
    page pages previous ps read readme references related resources section see source step steps
    summary tbd tip tips tl todo top view warning website
"""
_CALENDAR = """
    monday tuesday wednesday thursday friday saturday sunday january february march april june
    july august september october november december jan feb mar apr jun jul aug sep sept oct nov
    dec today tomorrow yesterday two three four five six seven eight nine ten first second third
    mr mrs ms dr
"""
GRAMMAR_WORDS = frozenset(_GRAMMAR.split())
COMMON_WORDS = GRAMMAR_WORDS | frozenset(_SIGNPOSTS.split()) | frozenset(_CALENDAR.split())
