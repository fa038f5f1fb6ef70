"""The phrases of clinical English that say whether, when and whose a finding is."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import IntEnum
from itertools import product

from nosograph.text.tokens import TICKED, UNTICKED, word_set

PRESENT, NEGATED, UNCERTAIN = "present", "negated", "uncertain"
CURRENT, HISTORY, HYPOTHETICAL = "current", "history", "hypothetical"
PATIENT, FAMILY, OTHER = "patient", "family", "other"
ACUTE, CHRONIC, RECURRENT = "acute", "chronic", "recurrent"
ASSERTION, TEMPORALITY, EXPERIENCER, COURSE = "assertion", "temporality", "experiencer", "course"
# The first is the default.
VALUES: dict[str, tuple[str | None, ...]] = {
    ASSERTION: (PRESENT, NEGATED, UNCERTAIN),
    TEMPORALITY: (CURRENT, HISTORY, HYPOTHETICAL),
    EXPERIENCER: (PATIENT, FAMILY, OTHER),
    COURSE: (None, ACUTE, CHRONIC, RECURRENT),
}
_ASPECT = {value: aspect for aspect, values in VALUES.items() for value in values if value}

# How many tokens a cue reaches over.
NEXT_TO, NEAR, LIST, CLAUSE, SENTENCE = 0, 3, 11, 12, 200
# A LIST ends at any of these: "avoid hypoxia and hypotension", but "avoid NSAIDs given CKD".
AFTER_A_LIST = word_set(
    """in on at for with to from by as given due because since is are was were has have had his her he she
    but when while after before continue"""
)

# Cues are matched without these words, and with each word of a class standing for all of it.
SKIPPED = word_set(
    """a an the his her their my your its any also all both been be being currently completely entirely
    definitely clearly older younger elder twin half another several really actually ever closely
    carefully"""
)
CLASSES = {
    "KIN": """mother father mom mum dad parent parents brother brothers sister sisters sibling siblings sib
        sibs son sons daughter daughters aunt aunts uncle uncles cousin cousins niece nephew grandmother
        grandfather grandparent grandparents grandma grandpa relative relatives nieces nephews grandson
        granddaughter grandchild grandchildren mgm mgf pgm pgf stepmother stepfather grandmothers grandfathers
        fob""",
    "SIDE": "maternal paternal",
    "CONTACT": """wife husband spouse partner friend roommate coworker colleague classmate neighbor neighbour
        donor boyfriend girlfriend friends coworkers colleagues classmates dog pet caregiver carer""",
    "PEOPLE": """people persons individuals patients carriers children infants adults women men girls boys babies
        newborns males females""",
    "OFTEN": "often commonly frequently typically usually classically generally sometimes rarely",
    "IS": "is are was were isn aren wasn weren",
    "HAS": "has have had hasn haven hadn",
    "N": "one two three four five six seven eight nine ten few many couple",
    "DAYS": "minute minutes hour hours day days week weeks night nights",
    "YEARS": "month months year years yr yrs decade decades",
    "MONTH": "january february march april june july august september october november december",
    "HISTORY": "history hx",
    "SAYS": """reports reported states stated says said notes noted noticed notices describes described
        complains complained endorses endorsed admits observed mentions mentioned""",
    "SHOWS": "shows showed show reveals revealed reveal demonstrates demonstrated demonstrate shown",
    "DO": "do does did don doesn didn",
    "GONE": "resolved subsided abated disappeared ceased settled gone cleared remitted",
    "NOT": "not t",
}


class Subject(IntEnum):
    """What a clause is about. Each is a special case of those before it."""

    ANY = 0
    NO_PERSON = 1
    NO_COMPLAINT = 2
    A_DISEASE = 3


@dataclass
class Cue:
    """By aspect, a value and its reach. The default value ends the reach of other cues."""

    forward: dict[str, tuple[str, int]] = field(default_factory=dict)
    backward: dict[str, tuple[str, int]] = field(default_factory=dict)
    # As a heading, the values of its section.
    section: dict[str, str] | None = None
    # Whether its backward meaning needs the phrase to end with it, and then is its only meaning.
    closing: bool = False
    # What its clause must be about for it to count.
    subject: Subject = Subject.ANY
    # Whether it opens an explanation, which may go on in the next sentences.
    is_general: bool = False


CUES: dict[tuple[str, ...], Cue] = {}


def _cues(patterns: str) -> Iterator[Cue]:
    """Patterns are set apart by ";" or lines. "a|b" is either word, and "_" is none."""
    for pattern in patterns.replace("\n", ";").split(";"):
        for choice in product(*(part.split("|") for part in pattern.split())):
            if words := tuple(word for word in choice if word != "_"):
                yield CUES.setdefault(words, Cue())


def _before(values: str, reach: int, patterns: str) -> None:
    for cue in _cues(patterns):
        cue.forward |= {_ASPECT[value]: (value, reach) for value in values.split()}


def _after(values: str, reach: int, patterns: str, closing: bool = False) -> None:
    for cue in _cues(patterns):
        cue.backward |= {_ASPECT[value]: (value, reach) for value in values.split()}
        cue.closing |= closing


def _general(subject: Subject, back: int, patterns: str) -> None:
    """Statements of what holds in general. They reach to the end of the sentence, and `back` to their subject."""
    _before(HYPOTHETICAL, SENTENCE, patterns)
    _after(HYPOTHETICAL, back, patterns)
    for cue in _cues(patterns):
        cue.subject, cue.is_general = subject, True


def _of_people(back: int, patterns: str) -> None:
    """What holds of others, as in "most children with this condition have ..."."""
    _before(f"{HYPOTHETICAL} {OTHER}", SENTENCE, patterns)
    _after(f"{HYPOTHETICAL} {OTHER}" if back else "", back, patterns)
    for cue in _cues(patterns):
        cue.is_general = True


def _heading(values: str, patterns: str) -> None:
    for cue in _cues(patterns):
        cue.section = {_ASPECT[value]: value for value in values.split()}


# False cues: each only hides the shorter cue in it.
_before(
    "",
    0,
    """no|without _|significant|interval|appreciable change|changes|increase|decrease|improvement|worsening
    no|without relief|response|progression|difference|doubt; NOT only|just|necessarily|improve|improved
    NOT _|well controlled|relieved|responding|respond|changed|GONE|treated|tolerate|taking|take
    gram|hormone|receptor|rh|culture|triple|node|her2|er|pr|coombs|smear negative
    without difficulty|contrast|delay|treatment; NOT compliant|adherent; never treated
    until he|she|they HAS|developed|presented|started|began; until _|about age|YEAR; until N YEARS|DAYS
    whether or NOT; can|could NOT; natural|birth|developmental|clinical HISTORY; HISTORY and physical|examination
    HISTORY taking; KIN|CONTACT _|HAS SAYS
    N YEARS|DAYS old; YEARS|DAYS old; prior to; as well as
    HAS NOT _|yet|fully GONE; partially|partly|incompletely|nearly|almost|mostly|largely GONE
    free air|fluid; by|per|to _|SIDE KIN; by KIN IS|with; prn ,
    KIN|CONTACT _|, who SAYS|helps|cares|assists|manages|brought|found|witnessed|thinks; but NOT limited to
    in may; as if; even if
    N _|N DAYS HISTORY _|of
    DAYS HISTORY _|of
    with and|or without; with / without; once daily|N|DAYS|YEARS|again|more|removed; once DAYS; KIN once
    non smoker|specific|productive|contrast; 0 - N""",
)

_before(
    NEGATED,
    SENTENCE,
    """no; without; w / o; nil; - ve for; deny|denies|denied|denying; neither; _|IS negative|neg for; free of; never
    no|without _|further|clinical|definite evidence|sign|signs|suggestion|finding|findings of|for
    DO NOT HAS|SHOWS|SAYS|report|endorse|exhibit|experience|complain|describe|develop|appear|feel|suggest
    HAS NOT HAS|SAYS|SHOWS|experienced|developed|felt|exhibited; NOT associated|accompanied with|by
    rules|ruled out for
    fails|failed to SHOWS; unremarkable for; NOT consistent with; NOT suggestive of; nothing to suggest
    NOT known to HAS; ruled|rules out; NOT complaining of; none of
    no|without SAYS|SHOWS; no|without _|SAYS suspicion|concern|question of|for; no longer; without difficulty or
    absence of; free from
    no|without _|findings|evidence|signs|symptoms|features consistent with; clear of; NOT having|experiencing
    no|without findings|evidence|signs|symptoms|features suggestive|suspicious|concerning|worrisome of|for
    NOT SAYS|found|thought|felt to HAS; cannot see|identify|detect; DO NOT see|identify|detect|find|notice|recall
    DO NOT believe|think|suspect|hear|observe|note|mention|present|suffer|display|indicate|support|meet|get
    DO NOT seem|appear to HAS|SHOWS; NOT showing|demonstrating|reporting|exhibiting
    NOT|never diagnosed|associated with; NOT indicative|diagnostic|typical of; NOT significant|remarkable for
    NOT compatible with; NOT concerning|suspicious|worrisome for; NOT evidence; fails|failed to detect|identify|find
    lack of evidence; negative HISTORY; excludes; no longer HAS|SAYS; never HAS; DO NOT believe|think patient IS|HAS
    no|without _|known|prior|previous|past|personal HISTORY SAYS; NOT due|secondary|related to
    misdiagnosed|mislabeled|mislabelled with|as; wrongly|incorrectly|mistakenly diagnosed _|with|as; mistaken for
    argues|argue|evidence against; unable to elicit|detect|identify|appreciate
    little|insufficient evidence of|for; NOT in keeping with; nothing to indicate|support; nobody|none HAS""",
)
_before(NEGATED, NEAR, f"NOT; nor; ( - ); {UNTICKED}; ( ); rather than; instead of")
_before(NEGATED, CLAUSE, "resolution|disappearance|cessation of; neg; lacks|lacked")
_before(NEGATED, NEXT_TO, "non; negative; absent; GONE; zero; pseudo")
_after(
    NEGATED,
    CLAUSE,
    """IS|HAS _|now|since|subsequently ruled out; IS|HAS _|now|since|subsequently excluded|GONE|stopped
    IS absent|denied|negative|lacking; came|come|comes back negative; returned|remains|remained|tested negative
    which|that _|HAS|IS _|now|since GONE; seems|seemed|appears|appeared to HAS GONE; went away
    can|could NOT SAYS|SHOWS|seen|found|identified|detected|elicited|appreciated
    HAS NOT present|seen|SAYS|SHOWS|found|identified|detected
    IS|HAS never present|seen|SAYS|found|documented|detected
    _|IS NOT present|seen|SAYS|found|identified|detected|appreciated|evident
    _|IS NOT visualized|elicited|SHOWS|felt|heard|palpable|palpated|confirmed|apparent|visible|documented
    IS no longer present|seen|evident
    IS looked|sought|searched _|for but|and NOT|none; IS considered|investigated and|but excluded
    IS withdrawn|retracted|disproved|refuted; HAS withdrawn|retracted|disproved|refuted
    HAS NOT recurred|occurred; IS NOT feature|features|problem|issue|concern""",
)
# A test is the subject here, so "fever and blood cultures were negative" denies no fever.
_after(
    NEGATED,
    NEXT_TO,
    """culture|cultures|ct|mri|ray|cxr|imaging|scan|ultrasound|echo|ecg|ekg|eeg|troponin|troponins _|IS negative
    labs|urinalysis|ua|biopsy|workup|test|tests|testing|studies|pcr|serology|swab _|IS negative""",
)
_after(NEGATED, NEAR, "_|,|-|:|( _|now ruled out; _|,|-|:|( _|now GONE", closing=True)
_after(
    NEGATED,
    NEAR,
    f"excluded|negative|neg|absent|denied|none|{UNTICKED}; neg|negative HISTORY; ( _|- ); - ve",
    closing=True,
)
_after(NEGATED, NEXT_TO, "free; _|IS intact|normal|unremarkable; IS within normal limits; wnl")
_after(NEGATED, NEAR, ":|?|-|( no|none|n|nil|never|denies|denied|negative|neg|absent|false|-", closing=True)
_after(NEGATED, CLAUSE, "? no|none|n|never|denies|denied", closing=True)
_after(NEGATED, NEAR, ":|?|- NOT|none present|SAYS|seen|known|heard|felt|found; : nkda|nka", closing=True)
_after(NEGATED, NEXT_TO, "_|score|scale _|:|IS|of 0 / N; score|scale _|:|IS|of 0; _|: 0", closing=True)
_after(NEGATED, NEXT_TO, "no|n .")
_after(NEGATED, NEAR, ": no known")
_before(NEGATED, SENTENCE, ": no known")
_after(NEGATED, NEAR, "_|:|? ( ) yes ( x ) no; _|:|? yes ( ) no ( x ); _|:|? ( x ) no")
_after(NEGATED, NEAR, f"_|:|? {UNTICKED} yes {TICKED} no; _|:|? yes {UNTICKED} no {TICKED}")
_after(PRESENT, NEAR, "_|:|? ( x ) yes ( ) no; _|:|? yes ( x ) no ( )")
_after(PRESENT, NEAR, f"_|:|? {TICKED} yes {UNTICKED} no; _|:|? yes {TICKED} no {UNTICKED}")
_after(
    UNCERTAIN, NEAR, "_|:|? y|yes / n|no; : n /; _|:|-|IS NOT assessed|tested|examined|evaluated|applicable"
)
_after(PRESENT, NEAR, ":|?|- yes|y|present|positive|true|+", closing=True)
_after(UNCERTAIN, NEAR, ":|?|- unknown|unsure|unclear|maybe|possible|possibly; ?", closing=True)

_before(
    UNCERTAIN,
    CLAUSE,
    """possible|possibly|probable|probably|likely|unlikely|presumed|presumably|suspected|suspect|questionable
    perhaps|query|equivocal|whether|doubt|doubtful|consider|considering|presumptive
    rule out; r / o; suspicion|suspicious|concern|concerning|worrisome of|for
    question|possibility|suggestive of; suggests|suggesting; may|might|could HAS|represent|reflect|indicate
    cannot exclude; cannot rule out; can|could|DO NOT exclude; can|could|DO NOT rule out; to exclude
    differential _|diagnosis includes|include|of
    evaluate|evaluated|evaluation|eval|assess|workup|tested|testing|check|checked for
    it|this may|might|could; unclear|unsure if
    assessed|assessment|investigated|investigation|investigations|investigate|test|tests for; work|worked up for
    NOT sure|certain|clear _|about|if|whether|of; unsure|uncertain about|of; clinical question; awaiting
    i|we _|HAS considered; thought|thinks|feared|fears|wonders|wondered _|that|if he|she|they _|HAS|IS|might|may
    concerned|concern|concerns about|regarding; NOT sensitive for; asked|asks|enquired|inquired about
    ddx _|includes|include|IS
    differential _|diagnosis|diagnoses _|IS|remains|would _|broad _|and includes|include|included|including
    low|high|moderate _|clinical|pretest likelihood|probability of|for; unusual|atypical for""",
)
_before(UNCERTAIN, NEXT_TO, "?")
_before(UNCERTAIN, NEAR, "versus|vs")
_after(
    UNCERTAIN,
    CLAUSE,
    """cannot excluded; cannot ruled out; can|could|IS|HAS|_ NOT _|yet excluded; can|could|IS|HAS|_ NOT _|yet ruled out
    IS _|still suspected|possible|unlikely|considered|questionable; to|should|must ruled out
    to|should|must excluded; may|might present; IS|seems|appears less|more|most|NOT likely
    IS thought|felt|considered _|to likely|unlikely""",
)
_after(UNCERTAIN, NEAR, "_|IS likely|probable; suspected|unlikely|possible", closing=True)
_after(UNCERTAIN, NEXT_TO, "versus|vs; workup; work up; mimic|mimics")
_after(
    UNCERTAIN,
    NEXT_TO,
    "like activity|episode|episodes|event|events|illness|movements|picture|features|symptoms",
)

_before(
    HISTORY,
    SENTENCE,
    """_|past|prior|previous|remote|personal _|medical|surgical HISTORY of|significant|includes|IS|notable|positive
    past|prior|previous|remote _|medical|surgical HISTORY; medical|surgical|social HISTORY; h / o; pmh|pmhx|psh
    HISTORY remarkable|pertinent|including|included|for; previously diagnosed|treated|HAS
    used to; in past; as child|teenager|infant""",
)
_before(HISTORY, CLAUSE, "status post; s / p")
_before(HISTORY, NEAR, "previous|previously|prior|former|formerly|remote|past|healed|quit|HISTORY")
_before(HISTORY, NEXT_TO, "old; ex")
_after(
    HISTORY,
    CLAUSE,
    "in past; in|during childhood|infancy; as child|teenager|infant; YEARS ago|earlier; last YEARS|time",
)
_after(HISTORY, NEAR, "in _|MONTH _|of YEAR; in remission; status post; s / p")
_after(HISTORY, NEXT_TO, "HISTORY")
_before(
    HYPOTHETICAL,
    SENTENCE,
    """_|call|return if; unless; once; until; in case of; in event of; should he|she|they|you|patient|there
    return|call|watch|monitor|look for
    watch|look out for; risk|risks of|for; to prevent|avoid; prevention of; prophylaxis for|against
    screening|screen|screened for; warned|counseled|counselled|educated about|on|regarding; return precautions
    can|may|might cause|develop|lead|associated; side effects include|including; in order to prevent; afraid|fear of
    worried|worries|anxious about; seek _|immediate|urgent _|medical care|attention|help|advice
    return|come|go _|back to ed|er|emergency|hospital|clinic for|with; predispose|predisposes|predisposition to
    risk|risks _|of _|surgery|procedure include|includes|including|IS; chance|chances of|that; will develop
    can|may|might|could experience|notice|result|produce; anticipatory guidance; adverse effects include|including
    side|adverse effects _|such as|of|like; possible|potential complications|side
    discussed|explained|reviewed|taught _|warning|possible features|signs|symptoms|complications of
    surveillance|monitored|monitoring for
    handout|leaflet|booklet|information|advice|education|read|reading about|on|regarding
    instructed|told|advised|knows|asked to report|call|return|watch; notify|call|page md|doctor|provider|physician for
    hold|potential|available for; monitor|goal|goals :; warned _|him that; can|may give; carrier of|for
    risks , benefits; risks and|/ benefits; risks|complications _|IS discussed|explained|reviewed
    contraindicated in|with
    side|adverse effects IS; can|may|might|could make|worsen|trigger|precipitate|provoke; kit|epipen|autoinjector for
    in anticipation of; guard against; for signs|symptoms of; eligible|eligibility if
    you may|might|could|will|can HAS|feel|get|notice|experience|develop|become|see
    educated|counseled|counselled patient|pt|KIN; observe for; what to do
    reasons to return|call; in event that; back should; IS he|she|they to
    toxicities|criteria include; associated phenotype|phenotypes|disease|condition|conditions :""",
)
_before(HYPOTHETICAL, CLAUSE, "vaccinated|immunized|immunised|vaccine|vaccination|protect against|for")
_before(
    HYPOTHETICAL,
    LIST,
    """as needed|required _|for; prn _|for; avoid|avoiding|prevent|preventing|expect; red flag|flags
    normal|common to HAS|feel|get; verbalized|verbalizes understanding of; warning :; first sign|signs of
    tell|notify|inform us|md|doctor|provider|physician|nurse about|of; looks|checks|screens for
    panel covers|includes|for; to know|learn about""",
)
_before(HYPOTHETICAL, NEAR, "DO NOT drive|operate; exposure|exposed to; immune|immunity to")
_before(
    HYPOTHETICAL,
    NEXT_TO,
    """anti; dose|dosage of; division|department|institute|professor of; assess|reassess
    withdraws|withdrew|withdrawal|responds|responsive|unresponsive|localizes|localises|grimaces|insensitive to""",
)
# The name only says what something else is for.
_after(
    HYPOTHETICAL,
    NEXT_TO,
    """prophylaxis|ppx|prevention|precautions|screening|screen|risk|shot|dose|dosage|supplement|supplements
    _|b|A vaccine|vaccines|vaccination|immunization|immunisation|booster|immune|immunity
    _|b|c|A _|surface|core antigen|antibody|antibodies|serology|titer|titre|titers|pcr|igg
    medication|medications|meds|medicine|syrup|drops|suppressant|scale|index|inventory|assessment|test|testing
    gene|genes|society|association|foundation|institute|research|registry|study|trial|ward|program|programme
    educator|management|awareness|leaflet|handout|pads|carrier|charity|monitor|alarm
    action plan; support group; IS induced|ordered|sent|requested|pending
    clinic|team|service|center|centre|unit|nurse|specialist|protocol|panel|questionnaire|education|diet|exposure
    hazard|hazards|pathway|bundle|algorithm|guideline|guidelines; IS contraindication
    _|IS encouraged|advised|recommended; _|IS up to date; counseling|counselling""",
)
_after(
    HYPOTHETICAL,
    NEAR,
    """occur|develop|recur , call|return|contact|seek|please|stop; if needed|required|necessary
    should|would prompt|warrant; would suggest|indicate""",
)
_after(HYPOTHETICAL, NEXT_TO, "per protocol; and|/ gag; reflex; prn .")

_general(
    Subject.NO_COMPLAINT,
    NEXT_TO,
    """_|IS _|OFTEN characterised|characterized by; IS known to cause; OFTEN causes|cause|affects|leads
    typical|common|classic|cardinal|characteristic _|clinical features|signs|symptoms|findings|complications include|IS
    IS defined as|by; IS known as; IS called
    IS OFTEN caused by; IS caused by _|pathogenic variant|variants|mutation|mutations|changes
    IS known|recognised|recognized|major cause of; reported|associated _|clinical features|phenotypes include
    omim|orphanet|genereviews lists|list|describes; HAS linked|associated with|to; IS inherited in|as
    HAS SAYS in association with
    IS used to treat|prevent|diagnose; IS _|major|known risk factor|factors for; IS most common|frequent
    IS leading cause of""",
)
_general(
    Subject.A_DISEASE,
    NEXT_TO,
    """IS _|OFTEN|strongly associated|linked with|to; causes|cause|affects|involves|comprises|includes|include
    _|OFTEN leads|lead|results|result to|in; OFTEN presents|present|manifests with|as
    can|may present|include|affect; increases|raises risk|chance|chances of""",
)
_general(
    Subject.NO_PERSON,
    CLAUSE,
    """phenotype|spectrum ranges|varies from
    can|may|might|could _|OFTEN occur|arise|happen; can seen; IS _|very|more|less common|rare in|among|with|after
    IS _|common|known|recognised|recognized|frequent|rare side|adverse effect|effects
    IS common|known|recognised|recognized|frequent|rare|typical feature|complication|features|symptom|complications
    IS OFTEN seen|found|associated in|with; HAS SAYS in literature; occurs|occur in _|about|approximately N""",
)
_of_people(
    0,
    """PEOPLE|those with|who; affected PEOPLE; most|some|other PEOPLE
    PEOPLE _|OFTEN|may|can HAS|develop|present|experience|SHOWS; mice|zebrafish; mouse|animal model|models
    literature SAYS; et al; outbreak|outbreaks of; previously SAYS in
    HAS SAYS in boy|girl|child|patient|family|man|woman|individual""",
)
_of_people(
    CLAUSE,
    """_|SAYS|seen|found in|of _|most|some|other|affected|N _|N PEOPLE _|with|who; in N of cases
    in most|some|severe|rare cases""",
)

_before(
    FAMILY,
    SENTENCE,
    """KIN HAS|with|who|died|suffers|suffered|developed|:|-; KIN , who; KIN w /
    KIN IS|HAS diagnosed|affected|treated|born|known|found; KIN _|,|( aged|age; KIN takes|wears|wear|underwent|needed
    KIN IS N|well|healthy|alive|deceased|tall|short|under|carrier; KIN w; KIN , N
    KIN suffer|required|requires; KIN IS _|recently admitted|hospitalized|hospitalised; KIN s pregnancy
    nobody|none|N _|else in family; nobody|N else HAS; first|second|other child _|of _|couple HAS|died
    KIN IS SAYS|thought|believed to; KIN reportedly|apparently|recently|too|likewise HAS|died
    KIN , HAS|died|suffers; KIN , like|too _|him , HAS; KIN ( N ); KIN IS _|recently dx|dxd
    KIN dx|dxd|diagnosed|affected; KIN treated for
    KIN IS undergoing|recovering|living|battling|investigated|tested|carriers; KIN carries|carry
    N of _|N KIN; KIN of baby|child HAS|IS|with
    previous|prior pregnancy|child|fetus|baby
    KIN passed away; family member|members; KIN and KIN; runs in family""",
)
_before(FAMILY, NEXT_TO, "KIN _|IS|s|(")
_before(FAMILY, NEAR, "SIDE")
_before(FAMILY, SENTENCE, "SIDE HISTORY _|of; SIDE side|family _|:")
_before(
    f"{FAMILY} {HISTORY}",
    SENTENCE,
    """family _|medical HISTORY _|of|significant|includes|IS|notable|positive; fh|fhx; fam HISTORY
    KIN _|HAS|with HISTORY of""",
)
_after(FAMILY, CLAUSE, "in _|N _|SIDE KIN; runs|run in family; in family; in _|N|other family member|members")
_after(FAMILY, CLAUSE, "on KIN|SIDE _|s side|line; in|of SIDE side|line|branch|family")
_after(FAMILY, NEAR, "( _|SIDE KIN )")
_after(FAMILY, NEXT_TO, "_|SIDE KIN")
_before(
    OTHER,
    SENTENCE,
    """CONTACT HAS|with|who|died; CONTACT , who; CONTACT IS _|recently diagnosed|treated
    contact|contacts with; lost CONTACT to; sick contact|contacts :""",
)
_before(OTHER, NEXT_TO, "CONTACT IS|s")
_before(FAMILY, CLAUSE, "lost KIN to; born to N")
_after(OTHER, NEAR, "in CONTACT")

_before(ACUTE, NEAR, "acute|acutely|sudden|suddenly|abrupt|subacute; new onset; sudden|acute|abrupt onset of")
_before(CHRONIC, NEAR, "chronic|chronically|longstanding|persistent|lifelong; long standing|term")
_before(RECURRENT, NEAR, "recurrent|recurring|repeated|relapsing|intermittent|episodic|frequent|paroxysmal")
_before(RECURRENT, NEAR, "recurrent|repeated|multiple|frequent episodes|bouts|attacks of; recurrence of")
_after(CHRONIC, NEAR, "IS|, chronic; for _|N YEARS")
_after(RECURRENT, NEAR, "IS recurrent|intermittent; recurred|recurs; on and off; off and on")

# Where the reach of earlier cues ends.
_before(
    f"{PRESENT} {CURRENT} {PATIENT}",
    SENTENCE,
    """presents|presented|presenting; on examination|exam|admission|arrival; comes|came in|to
    IS admitted|referred|seen|brought; patient HAS|IS|SAYS|developed; chief complaint
    _|IS admitted for|with; comes|came with; in case ,|he|she|there""",
)
_before(f"{PRESENT} {PATIENT}", SENTENCE, "but|however|although|though|whereas|while")
_before(f"{PRESENT} {CURRENT} {PATIENT}", SENTENCE, ",|and|so he|she HAS|IS|SAYS|underwent|developed")
_before(PATIENT, SENTENCE, "child|baby|infant HAS; he|she HAS SAYS; he|she IS concerned|worried")
# A finding with a verb of its own is no item of the list before it: "no allergies, chest pain started at noon".
_after(f"{PRESENT} {CURRENT}", NEXT_TO, "stable|improving|worsening", closing=True)
_after(
    PRESENT,
    NEXT_TO,
    "started|began|persists|continues|worsened; IS _|well|diet|now controlled|stable|worse|improving|worsening",
)
_before(
    PRESENT,
    SENTENCE,
    f"""yet|except|nevertheless|despite|which|who|because|so|therefore|besides; ( x ); {TICKED}; + ve
    apart|aside from; other than
    secondary|due to; cause|causes|source|etiology|reason|explanation of|for; positive for; ( + ); SAYS
    ,|and HAS|IS|SHOWS; ,|and he|she|they|there|patient; , with; and with; and developed|continues|remains
    only|just; significant|notable|remarkable for; DO HAS; given; consistent with; followed by; SHOWS; why
    , mild|moderate|trace|trivial|slight|minimal|marked|some|stable|occasional|small""",
)
# "No fever since the stroke, nor cough": a denial passes over these.
_before(PRESENT, NEAR, "since|when|after|during|before")
_before(
    CURRENT,
    SENTENCE,
    "but|however; complaining|complaint|complaints of; SHOWS; who IS|HAS; IS found; current|new",
)
_before(f"{CURRENT} {PATIENT}", SENTENCE, "now; today")
_before(CURRENT, SENTENCE, "because; YEARS HISTORY of; HISTORY of present|presenting illness|complaint")

_heading(f"{FAMILY} {HISTORY}", "family _|medical HISTORY; fh|fhx; fam HISTORY; family")
_heading(
    HISTORY,
    """past|prior|previous _|medical|surgical|psychiatric HISTORY; medical|surgical|social HISTORY
    pmh|pmhx|psh|pshx; past illnesses|illness|surgeries|procedures; antecedents|allergies
    obstetric|gynecologic|oncologic|cardiac|psychiatric|personal HISTORY""",
)
_heading(
    NEGATED,
    """denies|denied; negative _|for|findings; _|pertinent negatives; NOT present|SAYS|found; ruled out
    absent|excluded _|phenotypes|features|findings|symptoms|diagnoses""",
)
_heading(UNCERTAIN, "differential _|diagnosis|diagnoses; ddx; rule out")
_heading(HYPOTHETICAL, "return precautions; warning signs; risks; call|return if|for; side effects")
_heading(HYPOTHETICAL, "precautions|contraindications; inclusion|exclusion criteria; red flags")
_heading(HYPOTHETICAL, "vaccines|vaccinations|immunizations|immunisations; anticipatory guidance")
_heading(
    "",
    """HISTORY of present|presenting illness|complaint; hpi|cc|ros|pe|exam|examination|assessment|plan|impression
    chief|presenting complaint; review of systems; physical|clinical exam|examination; assessment and|/ plan
    medications|meds|vitals|labs|imaging|findings|results|diagnosis|diagnoses|subjective|objective
    vital signs; clinical HISTORY; indication|indications; hospital course; problem list
    discharge|final diagnosis|diagnoses; pertinent positives
    positives|investigations|summary|conclusion|symptoms; positive for; current medications|problems""",
)
