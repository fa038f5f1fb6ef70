"""A language model chooses tools, one at a time. It sees what they give, and words nothing."""

import inspect
from typing import Annotated, Any, Literal

from pydantic import Field, create_model

from nosograph.llm.prompt import Answer, Prompt
from nosograph.reasoning.ask.inquiry import Inquiry, Tool
from nosograph.reasoning.ask.language.linking import read_question
from nosograph.reasoning.ask.language.paraphrases import link_paraphrases
from nosograph.reasoning.ask.language.question import Question
from nosograph.reasoning.ask.result import Declined, Forbidden, Result, concepts, joined, worded
from nosograph.reasoning.ask.tools import links, patient, statements
from nosograph.reasoning.ask.tools.cypher import generated_cypher
from nosograph.reasoning.ask.tools.diagnosis import diagnose, similar_diseases
from nosograph.reasoning.ask.tools.documents import collections_of, documents
from nosograph.reasoning.ask.tools.subgraph import subgraph

ANSWER, DECLINE = "answer", "decline"
ITEMS_SHOWN = 15
CHARACTERS_SHOWN = 1500
GRAPH_TOOLS: tuple[Tool, ...] = (
    *(links.phenotypes, links.absent_phenotypes, links.diseases, links.genes, links.inheritance, links.onset),
    *(links.mappings, links.parents, links.children, links.ancestors, links.descendants),
    *(links.under, links.outside, links.both, links.either, links.without),
    *(
        statements.describe,
        statements.synonyms,
        statements.cross_references,
        statements.is_a,
        statements.check,
    ),
    *(statements.vector_search, diagnose, similar_diseases, subgraph, generated_cypher),
)
PATIENT_TOOLS: tuple[Tool, ...] = (
    *(patient.patient_encounters, patient.patient_codes, patient.patient_phenotypes, patient.patient_sex),
    *(patient.patient_has, patient.patient_lacks, patient.patient_diagnose),
)
_TAKE_TEXT = (statements.vector_search, documents)
_INSTRUCTION = f"""You answer a question from a clinical knowledge graph by calling tools, one at a time. Answer in \
JSON with "tool" and "inputs". An input is an earlier result, such as "#1", or concepts by their usual medical \
names or ids, parted by semicolons. When results answer the question, call "{ANSWER}" with their numbers. If the \
tools cannot answer exactly what was asked, or it is about another patient than \
"patient", call "{DECLINE}". The tools:
"""


def consult(inquiry: Inquiry, question: Question) -> Result:
    assert inquiry.llm
    offered = (
        *GRAPH_TOOLS,
        *(PATIENT_TOOLS if inquiry.chart else ()),
        *([documents] if collections_of(inquiry) else ()),
    )
    tools = {each.__name__: each for each in offered}
    instruction = _INSTRUCTION + "\n".join(map(_manual, offered))
    tool: Any = Literal[(*tools, ANSWER, DECLINE)]
    form = create_model(
        "Call",
        __base__=Answer,
        tool=(tool, ...),
        inputs=(list[Annotated[str, Field(max_length=300)]], Field(max_length=4)),
    )
    named = {each.text: list(map(inquiry.facts.named, each.ids)) for each in question.mentions}
    patient_id = inquiry.chart.patient if inquiry.chart else None
    results: dict[str, Result] = {}
    seen: list[dict[str, object]] = []
    for number in range(1, inquiry.config.max_steps + 2):
        data = {
            "question": inquiry.question,
            "concepts": named,
            "patient": patient_id,
            "results": seen.copy(),
        }
        (choice,) = inquiry.llm.answer([Prompt(instruction, data, form)], "Choosing a tool")
        name, inputs = choice.model_dump().values()
        if name == DECLINE:
            raise Declined("No tool answers it.")
        if any((each["tool"], each["inputs"]) == (name, inputs) for each in seen):
            raise Declined("The language model went round in circles.")
        try:
            if name == ANSWER:
                if not inputs or not results.keys() >= set(inputs):
                    raise Declined("An answer takes the numbers of results.")
                return joined(inquiry.facts, [results[each] for each in inputs], inquiry.top_k)
            result = results[f"#{number}"] = _called(inquiry, tools[name], inputs, results)
            outcome = worded(inquiry.facts, result, ITEMS_SHOWN)[:CHARACTERS_SHOWN]
        except Forbidden:
            raise
        except Declined as refusal:
            outcome = f"Failed: {refusal}"
        seen.append({"number": f"#{number}", "tool": name, "inputs": inputs, "result": outcome})
    raise Declined(f"It takes more than {inquiry.config.max_steps} steps. Raise the config key 'maxSteps'.")


def _manual(tool: Tool) -> str:
    _, *parameters = inspect.signature(tool).parameters.values()
    names = [each.name for each in parameters[: 1 if tool in _TAKE_TEXT else 2]]
    return f"{tool.__name__}({', '.join(names)}): {inspect.getdoc(tool)}"


def _called(inquiry: Inquiry, tool: Tool, inputs: list[str], results: dict[str, Result]) -> Result:
    if tool in _TAKE_TEXT:
        return inquiry.call(tool, " ".join(inputs) or inquiry.question)
    try:
        inspect.signature(tool).bind(inquiry, *inputs)
    except TypeError:
        raise Declined("That tool takes another number of inputs.") from None
    return inquiry.call(tool, *(results.get(each) or _linked(inquiry, each) for each in inputs))


def _linked(inquiry: Inquiry, text: str) -> Result:
    ids = []
    for name in text.split(";"):
        read = read_question(inquiry.facts, name)
        link_paraphrases(inquiry.context, inquiry.facts, read)
        # A model may copy a name with its id.
        typed = [each for each in read.mentions if each.is_id]
        if not typed and (read.unknown or not read.mentions):
            raise Declined(f"No concept is called '{name}'. Try vector_search.")
        ids += [id_ for each in typed or read.mentions for id_ in each.ids]
    return concepts(inquiry.facts, ids)
