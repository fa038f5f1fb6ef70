"""How clinicians name findings where ontologies do not, and which names they use for something else."""

from nosograph.text.tokens import word_set


def _phrases(text: str) -> frozenset[str]:
    return frozenset(phrase.strip() for phrase in text.split(","))


# What notes say, and the names that it stands for. The first that an ontology has counts.
_SHORTHAND = """
HTN, hypertensive, high blood pressure: hypertension
hypotensive, low blood pressure: hypotension
HLD: hyperlipidemia
high cholesterol: hypercholesterolemia
DM, diabetes, diabetes mellitus: diabetes mellitus, type 2 diabetes mellitus
T2DM, DM2, DMII, type 2 DM: type 2 diabetes mellitus
T1DM, type 1 DM, IDDM: type 1 diabetes mellitus
DKA: diabetic ketoacidosis, ketoacidosis
hypothyroid, underactive thyroid: hypothyroidism
hyperthyroid, overactive thyroid: hyperthyroidism
obese: obesity
MI, AMI, heart attack: myocardial infarction, acute myocardial infarction
NSTEMI: non ST elevation myocardial infarction, myocardial infarction
STEMI: ST elevation myocardial infarction, myocardial infarction
CAD, coronary artery disease: coronary artery atherosclerosis, atherosclerotic heart disease
CHF: congestive heart failure
HFrEF: systolic heart failure, heart failure
HFpEF: diastolic heart failure, heart failure
AF, afib, a fib: atrial fibrillation
VT, vtach: ventricular tachycardia
SVT: supraventricular tachycardia
aortic stenosis: nonrheumatic aortic valve stenosis, aortic valve stenosis
LVH: left ventricular hypertrophy
LBBB: left bundle branch block
RBBB: right bundle branch block
PFO: patent foramen ovale
VSD: ventricular septal defect
AAA: abdominal aortic aneurysm
DVT: deep vein thrombosis
JVD, jugular venous distension: elevated jugular venous pressure
murmur: heart murmur, cardiac murmur
CVA, cerebrovascular accident: stroke
TIA: transient ischemic attack
SAH: subarachnoid hemorrhage
TBI: traumatic brain injury
LOC, lost consciousness: loss of consciousness
fainted, fainting, passed out: syncope
unconscious: loss of consciousness
AMS: altered mental status
confused: confusion
agitated: agitation
restless: restlessness
dizzy, dizziness: dizziness, dizziness and giddiness
syncope: syncope, syncope and collapse
gallstones: cholelithiasis
lightheaded, light headed: lightheadedness, dizziness
drowsy: drowsiness
forgetful: forgetfulness
depressed mood, feels depressed, feeling depressed, low mood: depression
MDD: major depressive disorder, depression
GAD: generalized anxiety disorder, anxiety
ADHD: attention deficit hyperactivity disorder
PTSD: post traumatic stress disorder
autistic: autism
alcohol use disorder, alcohol abuse: alcohol abuse, alcoholism
trouble sleeping, unable to sleep: insomnia
seized, convulsed, convulsion: convulsions, seizure
floppy, floppiness, low tone: hypotonia
increased tone: hypertonia
weakness: muscle weakness
neuroregression, loss of milestones, loss of skills: developmental regression
no speech, unable to speak, unable to talk: absent speech
FTT, faltering growth: failure to thrive
feeds poorly, fed poorly: poor feeding
SOB, short of breath, breathless: shortness of breath
DOE, SOBOE: exertional dyspnea, dyspnea
PND: paroxysmal nocturnal dyspnea
COPD: chronic obstructive pulmonary disease
OSA: obstructive sleep apnea
URI, URTI: upper respiratory infection, acute upper respiratory infection
chest infection: lower respiratory tract infection, respiratory tract infection
PNA: pneumonia
pulmonary emboli: pulmonary embolism
TB: tuberculosis
coughed, coughing: cough
wheeze, wheezy: wheezing
runny nose: rhinorrhea
emesis, vomit, vomited, throwing up, threw up: vomiting
abd pain, belly pain, tummy ache: abdominal pain
BRBPR, bloody stool: hematochezia
GIB, GI bleed: gastrointestinal hemorrhage
GERD, GORD, acid reflux: gastro esophageal reflux disease, gastroesophageal reflux
IBS: irritable bowel syndrome
IBD: inflammatory bowel disease
SBO: small bowel obstruction, intestinal obstruction
HSM: hepatosplenomegaly
constipated: constipation
dehydrated: dehydration
bloated: bloating
jaundiced, icteric, scleral icterus: jaundice
adenopathy: lymphadenopathy
UTI: urinary tract infection
recurrent UTI: recurrent urinary tract infections
AKI, ARF: acute kidney injury, acute kidney failure
PUV, posterior urethral valve: congenital posterior urethral valve
CKD: chronic kidney disease
ESRD, ESKD: end stage renal disease
BPH: benign prostatic hyperplasia
PCOS: polycystic ovary syndrome, polycystic ovarian syndrome
OA, DJD: osteoarthritis
SLE: systemic lupus erythematosus
small eyes: microphthalmia
deaf: deafness, hearing loss
gestational hypertension: maternal hypertension
SNHL: sensorineural hearing loss
itch, itchy: pruritus
pyrexia, feverish, febrile: fever
fatigued: fatigue
nauseated, nauseous: nausea
painful: pain
freckles: freckling
"""
SHORTHAND = {
    said: names.split(", ")
    for line in _SHORTHAND.strip().splitlines()
    for forms, names in [line.split(": ")]
    for said in forms.split(", ")
}

# Words of an examination that deny a finding.
DENIALS = {
    "afebrile": "fever",
    "apyrexial": "fever",
    "anicteric": "jaundice",
    "nonicteric": "jaundice",
    "acyanotic": "cyanosis",
    "nondistended": "abdominal distension",
    "nondysmorphic": "dysmorphic facial features",
    "normotensive": "hypertension",
}

# Names that, standing alone in a note, mostly mean something else.
EVERYDAY = word_set(
    """arranging bouncing collecting cutting hopping jumping mouthing ordering spinning twirling tearing
    growth growths corn dissociation dullness hypersensitivity imbalance inaction inactivity oncology plethora rosette
    pneumoniae stereotyped clonic sciatic oncologic neoplastic heterotopic eosinophilic neutrophilic alcoholic paralytic
    fit influenzae nervous tympanic spinous hemorrhagic
    lft lfts pacs rad vma csu bpd tmd"""
)

# Ontologies file these under something narrower, as a birthmark under Cafe-au-lait spot.
TOO_BROAD = _phrases(
    """birthmark, multiple birthmarks, blind spot, blood cancer, blood spots, bloody stool, breaking out,
    colon ulcer, demyelination, ear hair, extra tooth, fair skin, flat head, foot crease, gum disease, jerking,
    laryngitis, limp, noisy breathing, panting, scalp defect, skin infection, trance, twitching, undergrowth,
    septal thickening, prominent veins, cortical cysts, posteriorly rotated, gastrointestinal infections,
    loss of teeth, deja vu, eyelid twitch, spinal tumor, angiomyolipoma, cerebral thrombosis, central hernia,
    vertebral compression, brain inflammation, trophic changes, neuronal loss, decreased weight, nerve tumor,
    missing sinuses, peripheral nerve disease"""
)
# ICD files these under a disease, where notes mostly mean a part of the body, a measure, or any of several diseases.
TOO_BROAD_IN_ICD = _phrases(
    """aortic arch, fat pad, ganglion, malleus, zona, body mass index, keratosis, dermoid cyst, falling,
    duodenal perforation, accessory muscle, poor contractions, hanging, corrosion, ffa, wound, illness"""
)

# Before a measure these are orders, and no findings: "increase potassium".
COMMANDS = word_set("increase decrease reduce elevate raise")
SIZES = word_set("small tiny large big short long thin thick narrow wide broad high low")

# By a name's first word: the words before it, and those after it, that give it another sense.
OTHER_SENSE = {
    word: (word_set(before), word_set(after))
    for words, before, after in (
        (
            "depression depressions",
            "st segment pr respiratory marrow myocardial cns central skull",
            "fracture",
        ),
        (
            "aspiration aspirations",
            "needle marrow joint vacuum ct guided",
            "biopsy cytology needle performed knee joint cyst abscess",
        ),
        ("shock shocks", "electric electrical heat", "wave waves delivered protein"),
        ("stroke strokes", "", "volume"),
        ("tumor tumour", "", "marker markers necrosis suppressor board"),
        ("fall", "this last next", "semester season in into off"),
        ("tooth", "marie", ""),
        ("coma", "glasgow", ""),
        ("apnea apnoea", "", "hypopnea hypopnoea"),
        ("loc", "", "alert awake oriented"),
        ("increased decreased reduced", "we i they he she", "dose dosage intake infusion supplements"),
        (
            " ".join(SIZES),
            "",
            """lesion lesions mass masses nodule nodules cyst cysts stone stones tumor tumour abscess wound
            laceration hematoma haematoma metastasis metastases cast splint brace flexor extensor chromosome""",
        ),
        ("pda", "", "stent graft dominant"),
        ("cva", "", "tenderness tender angle"),
        ("late", "", "childhood infancy adolescence pregnancy stage"),
        ("elevation elevations", "st segment", ""),
        ("cannot unable inability", "", "far further more long up upstairs without unaided in english"),
        (
            "weight",
            "good adequate appropriate normal healthy intentional expected",
            "adequate appropriate good",
        ),
        ("sad", "", "to about that"),
        ("paralysis", "chemical", "reversed"),
        ("af", "", "volume"),
        ("tb", "", "test spot"),
        ("hypertensive", "anti", "agent agents drug drugs medication medications"),
    )
    for word in words.split()
}
