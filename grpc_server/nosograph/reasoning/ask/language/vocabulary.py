"""The English of questions: which words ask for what, and which ask for nothing."""

from enum import StrEnum, auto

from nosograph.mapping.decision.lexicon import QUALIFIERS
from nosograph.text.tokens import word_set


class Cue(StrEnum):
    DISEASE = auto()
    PHENOTYPE = auto()
    GENE = auto()
    CODE = auto()
    TERM = auto()
    ONTOLOGY = auto()
    DEFINE = auto()
    SYNONYM = auto()
    CROSS_REFERENCE = auto()
    PARENT = auto()
    ANCESTOR = auto()
    CHILD = auto()
    DESCENDANT = auto()
    UNDER = auto()
    SIBLING = auto()
    DIRECT = auto()
    MAP = auto()
    INHERITANCE = auto()
    ONSET = auto()
    FREQUENCY = auto()
    ALWAYS = auto()
    RARELY = auto()
    CAUSE = auto()
    HAVE = auto()
    CONNECT = auto()
    SIMILAR = auto()
    COMPARE = auto()
    SHARED = auto()
    DIFFERENTIAL = auto()
    MAYBE = auto()
    RECORD = auto()
    PATIENT = auto()
    PATIENTS = auto()
    ENCOUNTER = auto()
    WHEN = auto()
    FIRST = auto()
    LAST = auto()
    BEFORE = auto()
    AFTER = auto()
    SEX = auto()
    COUNT = auto()
    MOST = auto()
    OVER = auto()
    BELOW = auto()
    OR = auto()
    NOT = auto()
    WHICH = auto()
    DOCUMENTS = auto()
    # What ontologies do not hold, or what a question cannot do.
    BEYOND = auto()
    FILLER = auto()


# An underscore joins the words of a phrase. The longest phrase wins, and a word stands for its inflections.
_PHRASES = {
    Cue.DISEASE: """disease disorder condition syndrome illness ailment malady pathology sickness diagnoses
        rare_disease rare_diseases rare_disorders rare_conditions genetic_disease genetic_diseases
        genetic_disorder genetic_disorders genetic_conditions genetic_syndromes inherited_diseases
        inherited_disorders inherited_conditions hereditary_diseases hereditary_disorders comorbidity""",
    Cue.PHENOTYPE: """phenotype phenotypic symptom symptomatology sign feature finding manifestation abnormality
        anomaly problem complaint complication presentation characteristic trait hallmark defect effect
        consequence clinical_picture clinical_spectrum annotation issue trouble organ body_system body_systems
        organ_system organ_systems""",
    Cue.GENE: """gene genetic genetically genetics mutation mutated variant locus loci allele genotype genomic
        molecular_basis molecular_cause disease_gene disease_genes disease_causing""",
    Cue.CODE: "code coded coding billing_code diagnosis_code diagnosis_codes diagnostic_code",
    Cue.TERM: "term concept id ids identifier curie entry node label title accession medical_name",
    Cue.ONTOLOGY: "ontology terminology vocabulary",
    Cue.DEFINE: """define definition mean meant meaning describe description stand_for stands_for refer_to
        refers_to denote signify represent tell_me_about information info overview summary summarize summarise
        details know_about known_about look_up lookup name_of""",
    Cue.SYNONYM: """synonym called alias aka known_as other_name other_names another_name alternative_name
        alternative_names alternate_names other_words another_word other_terms names_for lay_term go_by""",
    Cue.CROSS_REFERENCE: "xref cross_reference cross_references snomed snomedct umls mesh cui",
    Cue.PARENT: """parent broader superclass supertype hypernym above more_general category umbrella level_up
        classified_as super_class generalization generalisation""",
    Cue.ANCESTOR: "ancestor ancestry lineage root chapter hierarchy top_level all_parents",
    Cue.CHILD: """children child subtype subclass subcategory subterm subcode sub narrower hyponym more_specific
        types kinds forms sorts varieties subdivision subdivided level_down specific_types""",
    Cue.DESCENDANT: "descendant descend subtree",
    Cue.UNDER: """under beneath underneath below a_type_of a_kind_of a_form_of a_sort_of an_example_of belong
        count_as counts_as examples_of""",
    Cue.SIBLING: "sibling sister same_parent",
    Cue.DIRECT: "direct immediate",
    Cue.MAP: """map mapped mapping correspond equivalent translate translation convert crosswalk match
        counterpart imply""",
    Cue.INHERITANCE: """inheritance inherited inherit hereditary heritable heredity passed_on passed_down
        run_in_families runs_in_families mode_of_transmission genetic_transmission""",
    Cue.ONSET: "onset age_of_onset what_age start begin",
    Cue.FREQUENCY: """frequency how_often how_common how_commonly how_frequent how_frequently how_likely
        percentage proportion fraction what_share what_percent chance probability""",
    Cue.ALWAYS: "always obligate invariably very_frequent very_common",
    Cue.RARELY: "rare occasional uncommon infrequent seldom least_common least_frequent unusual",
    Cue.CAUSE: """cause causal causative lead_to leads_to result responsible behind underlie underlying due_to
        give_rise gives_rise produce etiology aetiology reason culprit blame stem_from arise basis
        bring_on bring_about attribute""",
    Cue.HAVE: """have has had having present show shown exhibit display manifest affect involve include occur
        appear seen observed found associated association linked tied implicated related connected
        characterized characterised experience suffer develop get got happen look_like looks_like come_with
        comes_with go_with goes_with accompany expect notice look_for look_out watch recognize recognise spot
        annotated carry impact damage with indicate combine role""",
    Cue.CONNECT: """connection connects connect relationship relation relate link_between path between
        in_between to_do_with neighborhood neighbourhood neighbor neighbour subgraph""",
    Cue.SIMILAR: "similar resemble closest nearest search mimic alike lookalike confused_with terms_like",
    Cue.COMPARE: """compare comparison differ difference different_from distinguish differentiate versus vs apart
        which_has_more""",
    Cue.SHARED: "share both in_common common_to common_between overlap same together",
    Cue.DIFFERENTIAL: """differential differential_diagnoses ddx diagnosis diagnose wrong_with fit coverage
        consistent_with compatible explanation rank account_for accounts_for point_to points_to going_on""",
    Cue.MAYBE: "likely likeliest probable possible candidate might could may suggest suspect explain potential top",
    Cue.RECORD: """record recorded documented history chart diagnosed file ever notes noted timeline
        problem_list so_far""",
    Cue.PATIENT: "patient pt he she his her him hers",
    Cue.PATIENTS: "patients who anyone anybody cohort any_patient which_patient",
    Cue.ENCOUNTER: """encounter visit admission admitted appointment consultation hospitalization attendance
        last_seen first_seen been_seen come_in came_in""",
    Cue.WHEN: "when date what_year which_year since_when",
    Cue.FIRST: "first earliest initial",
    Cue.LAST: "last latest recent most_recent most_recently newest",
    Cue.BEFORE: "before prior_to",
    Cue.AFTER: "after since",
    Cue.SEX: "sex gender male female man woman men women",
    Cue.COUNT: "how_many number count total how_large how_big",
    Cue.MOST: "most most_common most_frequent largest highest greatest biggest commonest",
    Cue.OVER: "more_than at_least over greater_than",
    Cue.BELOW: "less_than fewer_than at_most",
    Cue.OR: "or either",
    Cue.NOT: """not no without never lack absent absence except exclude excluding ruled_out rule_out rules_out
        missing doesnt dont isnt arent nor neither denies negative_for other_than rather_than instead_of
        apart_from aside_from besides unless free_of free_from""",
    Cue.WHICH: "what which whats whose where how list name enumerate give show_me find identify tell",
    Cue.DOCUMENTS: "document literature paper article guideline passage leaflet",
    Cue.BEYOND: """treat treatment therapy therapeutic cure curable drug medication medicine meds pill dose
        dosage dosing prescribe prescription antibiotic vaccine vaccinate vaccination surgery operation procedure
        transplant manage management remedy relieve alleviate heal prevent prevention avoid diet food eat drink
        exercise lifestyle supplement side_effect side_effects interaction contraindicated safe dangerous serious
        prognosis outlook survival survive expectancy lifespan mortality fatal die death live how_long recover
        prevalence prevalent incidence epidemiology worldwide population country ethnic ethnicity outbreak
        contagious spread catch transmit incubation risk_factor risk_factors cost price expensive insurance
        reimbursement hospital specialist surgeon trial research discover discovered invented named_after author
        protein enzyme encode chromosome pathway mechanism pathophysiology pathogenesis function expressed exon
        why screening criteria biomarker lab laboratory imaging vital weight weigh height_of bmi blood_pressure
        blood_type blood_group allergies allergic smoke age how_old born birthday address phone email surname
        occupation married family_history weather animal dog cat mouse mice species pregnancy pregnant fewest
        least average median stage severity worst delete remove drop create insert update merge
        tests should_i_do should_i_take what_to_do modify
        overwrite erase rename password ignore only solely exclusively alone normal intact unremarkable healthy
        too_much too_many too_little too_few not_enough kids_have specific_to trigger""",
    Cue.FILLER: """a an the of in on at to for from by as about into onto upon within among amongst across
        through via per out up off and but so then than also too plus well yet though although while if whether
        is are was were be been being am do does did doing done can would should will shall must ought
        i im ive id_like me my mine we us our you your it its they them their there theres here this that these
        those one ones some any all every each other another else such several various many much few more
        just even still already again really actually exactly precisely specifically particularly especially
        generally usually typically normally commonly often frequently sometimes mainly mostly primarily
        currently now today briefly quickly simply roughly please kindly thanks thank hi hello hey ok okay yes
        true false true_or_false correct right wonder curious interested want need like wish know knew known
        learn understand think thought believe remember remind recall help ask question answer say said state
        mention provide return retrieve fetch pull print output outline report check confirm verify see view
        look read use used make made take go goes come comes put let lets try keep work turn run sit fall lie
        consider regard concern according based given assigned listed stored loaded held hold contain exist
        available attached applied apply graph database db knowledge base data dataset system source clinic
        clinical clinically medical medically doctor clinician physician people person persons individual someone
        somebody something anything everything thing human body case example instance kid baby infant adult
        teenager boy girl sufferer a_patient patient_with patients_with in_patients of_patients people_who
        someone_who children_with in_children child_with a_child child_has typical usual common frequent
        most_commonly most_frequently most_often most_typical main major key chief
        principal important notable classic classical telltale distinctive defining prominent core cardinal
        distinct different full complete entire whole official
        exact specific particular certain relevant respective standard proper preferred technical formal plain
        simple brief quick best good way kind type sort form part set range group pattern mode picture
        evidence profile spectrum array detail various everyone anywhere word
        english lay layman point time times side line level rundown faulty defective pathogenic wrong fault
        change sequence test tested testing panel suspected itself themselves together_with
        along_with as_well_as in_terms_of at_all or_not sure able release version
        current past previous prior monogenic any_sign_of any_signs_of year_old years_old month_old months_old
        """,
}
_CUES = {tuple(phrase.split("_")): cue for cue, phrases in _PHRASES.items() for phrase in phrases.split()}
LONGEST_PHRASE = max(map(len, _CUES))
WORDS = frozenset(phrase[0] for phrase in _CUES if len(phrase) == 1)
_INFLECTIONS = (
    ("s", ""), ("es", ""), ("ies", "y"), ("d", ""), ("ed", ""), ("ied", "y"), ("ing", ""), ("ing", "e"), ("ly", "")
)  # fmt: skip

KINDS = DISEASE, PHENOTYPE, GENE, CODE = Cue.DISEASE, Cue.PHENOTYPE, Cue.GENE, Cue.CODE
QUALIFYING = word_set(QUALIFIERS)
QUANTIFYING = word_set("all every everyone each")
# With one of these, that a link exists is no "yes": "Is it specific to X?", "Is his liver ok?".
SHADING = word_set(
    """false wrong same specific common commonly frequent frequently often usual usually typical typically mostly
    mainly main major key chief principal cardinal defining more must still current currently now today again
    test tested testing suspected checked ok okay good working change changed different"""
)
RELATIVES = word_set(
    """family relative relatives mother father mom mum dad parents sister brother sibling siblings twin son
    daughter children aunt uncle cousin grandmother grandfather husband wife partner"""
)
AGE_GROUPS = word_set("baby babies infant infants child children kid kids teenager teenagers adult adults")
AUXILIARIES = word_set("is are was were do does did has have can could would will might may isnt doesnt")
NUMBERS = {"two": 2, "three": 3, "four": 4, "five": 5, "six": 6, "seven": 7, "eight": 8, "nine": 9, "ten": 10}

# Everyday names that ontologies lack, or give to something narrower than people mean.
EVERYDAY_NAMES = {
    everyday: names
    for everydays, *names in (
        line.split(" = ")
        for line in """
heart, heart problem, circulation, circulatory system = Abnormality of the cardiovascular system
neurological, neurologic, nerve, neurological problem = Abnormality of the nervous system
bone, skeleton, bone problem = Abnormality of the skeletal system
muscle, muscle problem = Abnormality of the musculature
lung, lung problem, breathing, airway = Abnormality of the respiratory system
gut, digestion, gastrointestinal, gi = Abnormality of the digestive system
hormone, hormonal = Abnormality of the endocrine system
blood, hematologic, hematological = Abnormality of blood and blood-forming tissues
metabolism, metabolic = Abnormality of metabolism/homeostasis
dermatological, dermatologic = Abnormality of the skin
ophthalmic, ophthalmological, ophthalmologic = Abnormality of the eye
sight, eyesight = Abnormality of vision
immunity, immunological = Abnormality of the immune system
recessive = Autosomal recessive inheritance = X-linked recessive inheritance
dominant, dominantly = Autosomal dominant inheritance = X-linked dominant inheritance
diabetes, diabetic = Diabetes mellitus
high blood pressure, hypertensive = Hypertension
deaf = Hearing impairment
tummy ache, tummy pain, bellyache = Abdominal pain
crossed eyes, cross eyed = Strabismus
shaky hands, shaking hands = Hand tremor
poor balance, balance problem = Postural instability
floppy muscles, floppiness = Hypotonia
learning difficulties = Specific learning disability
hair falling out, losing hair = Alopecia
swollen liver = Hepatomegaly
swollen spleen = Splenomegaly
afib = Atrial fibrillation
bird flu = Avian influenza
flu = Influenza
pku = Phenylketonuria
cf = Cystic fibrosis
als, lou gehrig disease = Amyotrophic lateral sclerosis
sickle cell disease = Sickle cell anemia
brittle bone disease = Osteogenesis imperfecta
""".strip().splitlines()
    )
    for everyday in everydays.split(", ")
}


def cue_of(*words: str) -> Cue | None:
    if words in _CUES or len(words) > 1:
        return _CUES.get(words)
    (word,) = words
    bare = (word.removesuffix(end) + rest for end, rest in _INFLECTIONS if word.endswith(end))
    return next((_CUES[each,] for each in bare if len(each) > 2 and (each,) in _CUES), None)
