"""Medical English: which words mean the same, the opposite, or next to nothing."""

# In each group, the first stands for the rest.
SAME = """
abnormal abnormality anomaly disorder disease disturbance condition
malformation deformity deformation malformed
neoplasm tumor neoplasia neoplastic
hemorrhage bleeding bleed hemorrhagic
pain ache painful
enlarged enlargement
increased elevated raised high elevation increase excessive
decreased reduced low diminished reduction
absent absence agenesis aplasia aplastic missing
hypoplasia hypoplastic underdeveloped underdevelopment
stenosis stricture narrowing stenotic
obstruction occlusion blockage obstructed obstructive
dilatation dilation dilated ectasia
paralysis palsy paralytic
calculus stone calculi
dependence addiction
inflammation inflammatory inflamed
fracture fractured broken
dislocation dislocated luxation
regurgitation incompetence
thrombosis thrombus thrombotic
embolism embolus embolic
infarction infarct
ulcer ulceration ulcerated
infection infectious infective infected
edema edematous
deafness deaf
kidney renal
liver hepatic
heart cardiac
lung pulmonary
stomach gastric
intestine bowel intestinal
colon colonic
anus anal
rectum rectal
ileum ileal
esophagus esophageal
pharynx pharyngeal
larynx laryngeal
pancreas pancreatic
spleen splenic
bile biliary
skin cutaneous dermal
eye ocular
eyelid palpebral lid
nose nasal
mouth oral
tongue lingual
tooth teeth dental
gingiva gum
brain cerebral cerebrum
spine spinal
vein venous
artery arterial
vessel vascular
muscle muscular
bone osseous bony
joint articular
chest thorax thoracic
abdomen abdominal
pelvis pelvic
femur femoral
radius radial
patella kneecap
mandible mandibular
foot feet
limb extremity
testis testes testicle testicular
ovary ovarian
uterus uterine
penis penile
prostate prostatic
breast mammary
urine urinary
valve valvular
ventricle ventricular
septum septal
nerve neural
bronchus bronchi bronchial
varix varices variceal
phalanx phalanges phalangeal
meninges meningeal
appendix appendiceal
face facial
blood serum circulating
sepsis septicemia
childhood child
neonatal newborn neonate
1 i first 1st
2 ii second 2nd
3 iii third 3rd
4 iv fourth 4th
5 v fifth 5th
6 vi sixth 6th
7 vii seventh 7th
8 viii eighth 8th
9 ix ninth 9th
"""

PHRASES = {
    "cancer": "malignant neoplasm",
    "malignancy": "malignant neoplasm",
    "hallux": "great toe",
    "cervicalgia": "neck pain",
    "lumbago": "low back pain",
    "backache": "back pain",
    "epilepsy": "epileptic seizure",
}

# Greek and Latin compounds, as in "neph-ritis". A root that is not listed stands for itself.
ENDINGS = {"algia": "pain", "odynia": "pain", "itis": "inflammation", "omegaly": "enlarged"}
ROOTS = {
    "arthr": "joint",
    "blephar": "eyelid",
    "cardi": "heart",
    "cephal": "head",
    "cheil": "lip",
    "cholecyst": "gallbladder",
    "col": "colon",
    "cyst": "bladder",
    "dermat": "skin",
    "dors": "back",
    "encephal": "brain",
    "gastr": "stomach",
    "gloss": "tongue",
    "hepat": "liver",
    "kerat": "cornea",
    "mast": "breast",
    "my": "muscle",
    "myos": "muscle",
    "nephr": "kidney",
    "neur": "nerve",
    "orch": "testis",
    "ot": "ear",
    "phleb": "vein",
    "pneumon": "lung",
    "proct": "rectum",
    "rhin": "nose",
    "splen": "spleen",
    "stomat": "mouth",
    "tendin": "tendon",
}

# Words that look like a form of another word, and are not.
UNRELATED = "limbic tearing colic organic plastic heading backing lining"

# A term whose name has one of these is narrower than a synonym that lacks it.
RESTRICTIVE = """
recurrent prolonged unusual episodic progressive persistent frequent chronic acute severe congenital
generalized bilateral multiple neonatal infantile juvenile
"""

# Words that add nothing to a name.
EMPTY = """
a an the s its is as unspecified specified nos certain morphology level
form forms type types gland present
"""

# Words that make a finding more specific, whatever the finding.
QUALIFIERS = """
left right bilateral unilateral side acute chronic subacute recurrent persistent mild moderate severe
primary secondary essential idiopathic congenital acquired hereditary familial juvenile adult infantile
neonatal partial complete total generalized localized multiple single simple complex mixed
traumatic nontraumatic spontaneous postprocedural drug induced intractable upper lower early late onset
displaced nondisplaced open closed pathological major minor viral bacterial
rheumatic nonrheumatic alcoholic nonalcoholic diabetic toxic nontoxic iatrogenic allergic progressive
posttraumatic postoperative senile paroxysmal intermittent uncomplicated degenerative organic
"""

# Words after which a finding is not there.
UNREAL = "pseudo false phantom artificial impending threatened suspected possible probable fear prevention"

# Heads that leave the meaning to the word before them, as in "reflux disease" and "knee joint".
LIGHT_HEADS = (
    "abnormal syndrome joint bone region area site part episode state attack finding structure tissue"
)

# Wounds whose words mean something else away from a site: the "open bite" of the teeth.
WOUNDS = "bite tear cut burn sting strain crush wound"

# What fails in one of these has not failed in the organ that it is in.
DEVICES = "device graft prosthesis prosthetic implant catheter stent shunt"

# Heads that two ontologies may write or leave out for the same thing, as in "deltoid" and "deltoid muscle".
TYPE_WORDS = LIGHT_HEADS + " muscle cell organ cavity layer system tract lobe"

# Parts of an organ that are also regions of the body, as in "neck of femur".
PARTS = "head neck body tail trunk wall back base spine horn lip"

# Two names cannot be one thing if each has a different word of a group.
CONTRARY = """
increased decreased normal
benign malignant
left right bilateral
upper lower middle
anterior posterior
superior inferior
proximal distal middle
medial lateral
internal external
dorsal ventral
superficial deep
male female
acute chronic
congenital acquired
primary secondary
central peripheral
large small
long short
wide narrow
thick thin
early late
major minor
open closed
gain loss
systolic diastolic
artery vein
flexor extensor
abductor adductor
afferent efferent
ascending descending
dominant recessive
mild moderate severe
absent hypoplasia enlarged
1 2 3 4 5 6 7 8 9 10 11 12
"""
CONTRARY_PREFIXES = (
    ("hyper", "hypo"),
    ("macro", "micro"),
    ("tachy", "brady"),
    ("poly", "oligo"),
    ("poly", "mono"),
    ("over", "under"),
    ("intra", "extra"),
    ("supra", "infra"),
    ("endo", "exo"),
    ("pre", "post"),
    ("non", ""),
    ("un", ""),
    ("in", ""),
    ("a", ""),
    ("pseudo", ""),
)
