"""Each RPC's arguments, checked and handed to its logic."""

from collections.abc import Callable, Iterable
from typing import Any

from google.protobuf.descriptor import ServiceDescriptor
from pydantic.alias_generators import to_snake

from nosograph.arguments import required_text, text_list
from nosograph.cascade.cascade import CascadeConfig, CascadeWriteConfig, cascade, write_cascade
from nosograph.cascade.seeds import seed_list
from nosograph.config import Config
from nosograph.context import Context
from nosograph.diagnosis.diagnose import DiagnoseConfig, diagnose
from nosograph.diagnosis.next_findings import NextConfig, next_findings
from nosograph.documents.ask import DocumentsAskConfig, ask_documents
from nosograph.documents.catalog import drop_collection, list_collections
from nosograph.documents.load import DocumentsLoadConfig, load_documents
from nosograph.documents.search import DocumentsSearchConfig, search_documents
from nosograph.embedding.embed import embed
from nosograph.embedding.vectors import VectorConfig, WriteVectorsConfig, index_vectors, write_vectors
from nosograph.gnn import definition as gnn
from nosograph.gnn.generate import GenerateConfig, generate
from nosograph.gnn.stream import PredictConfig, stream_predictions
from nosograph.gnn.train import train_model
from nosograph.gnn.write import StoreConfig, write_predictions
from nosograph.info import info
from nosograph.learning.catalog import DropModelConfig, drop_model, list_models
from nosograph.mapping.evaluate import EvaluateConfig, evaluate_mapping
from nosograph.mapping.export import ExportConfig, export_mappings
from nosograph.mapping.load import load_mappings
from nosograph.mapping.readers import MappingReadConfig
from nosograph.mapping.review import ReviewConfig, review_mapping
from nosograph.mapping.stream import StreamConfig, stream_mappings
from nosograph.mapping.train import TrainConfig, train_mapping
from nosograph.mapping.write import WriteConfig, write_mappings
from nosograph.ontology.catalog import DropConfig, drop_ontology, list_ontologies
from nosograph.ontology.load import LoadConfig, load_ontology
from nosograph.ontology.search import SearchConfig, search
from nosograph.patients.catalog import AddConfig, add_source, drop_source, list_sources
from nosograph.patients.chart import FindingsConfig, Period, patient_id, patient_ids
from nosograph.patients.cohort import CohortConfig, cohort
from nosograph.patients.diagnose import PatientDiagnoseConfig, diagnose_patients
from nosograph.patients.drawing import GraphConfig, patient_graph
from nosograph.patients.encounters import encounters
from nosograph.patients.phenotypes import phenotypes
from nosograph.patients.sources.definition import Definition
from nosograph.reasoning.ask.ask import ask
from nosograph.reasoning.ask.inquiry import AskConfig
from nosograph.reasoning.reason.reason import ReasonConfig, reason
from nosograph.reasoning.verify.train import ReviewerConfig, train_reviewer
from nosograph.reasoning.verify.triples import triple_list
from nosograph.reasoning.verify.verify import VerifyConfig, verify
from nosograph.reasoning.verify.write import write_plausible
from nosograph.text.annotate import AnnotateConfig, annotate, notes
from nosograph.text.spans import judge_spans, span_list
from nosograph.v1 import (
    ask_pb2,
    cascade_pb2,
    diagnosis_pb2,
    documents_pb2,
    embedding_pb2,
    gnn_pb2,
    info_pb2,
    mapping_pb2,
    model_pb2,
    ontology_pb2,
    patient_pb2,
    source_pb2,
    text_pb2,
    verify_pb2,
)

type Procedure = Callable[..., Iterable[object]]


def procedure(
    logic: Procedure, config_type: type[Config] | None = None, **checks: Callable[[str, Any], Any]
) -> Procedure:
    """Calls `logic(context, arguments..., config)`. An argument without a check is a required text."""

    def run(context: Context, config: dict[str, Any] | None, **arguments: Any) -> Iterable[object]:
        checked = {
            to_snake(name): checks.get(name, required_text)(name, value) for name, value in arguments.items()
        }
        parsed = (config_type or Config).parse(config)
        return logic(context, **checked, **({"config": parsed} if config_type else {}))

    return run


def _service(module: Any) -> ServiceDescriptor:
    (service,) = module.DESCRIPTOR.services_by_name.values()
    return service


SERVICES: dict[ServiceDescriptor, dict[str, Procedure]] = {
    _service(info_pb2): {"Info": procedure(info)},
    _service(ontology_pb2): {
        "Load": procedure(load_ontology, LoadConfig),
        "List": procedure(list_ontologies),
        "Drop": procedure(drop_ontology, DropConfig),
        "Search": procedure(search, SearchConfig, text=lambda _, text: text or ""),
    },
    _service(embedding_pb2): {
        "Embed": procedure(embed, texts=text_list),
        "Write": procedure(write_vectors, WriteVectorsConfig),
        "Index": procedure(index_vectors, VectorConfig),
    },
    _service(gnn_pb2): {
        "Train": procedure(
            train_model, gnn.TrainConfig, definition=lambda _, values: gnn.Definition.parse(values)
        ),
        "Stream": procedure(stream_predictions, PredictConfig),
        "Write": procedure(write_predictions, StoreConfig),
        "Generate": procedure(generate, GenerateConfig),
    },
    _service(model_pb2): {"List": procedure(list_models), "Drop": procedure(drop_model, DropModelConfig)},
    _service(source_pb2): {
        "Add": procedure(add_source, AddConfig, definition=lambda _, values: Definition.parse(values)),
        "List": procedure(list_sources),
        "Drop": procedure(drop_source),
    },
    _service(patient_pb2): {
        "Encounters": procedure(encounters, Period, patientId=patient_id),
        "Graph": procedure(patient_graph, GraphConfig, patientId=patient_id),
        "Phenotypes": procedure(phenotypes, FindingsConfig, patientId=patient_id),
        "Cohort": procedure(cohort, CohortConfig),
        "Diagnose": procedure(diagnose_patients, PatientDiagnoseConfig, patientIds=patient_ids),
    },
    _service(text_pb2): {
        "Annotate": procedure(annotate, AnnotateConfig, texts=notes),
        "Context": procedure(judge_spans, spans=span_list),
    },
    _service(verify_pb2): {
        "Verify": procedure(verify, VerifyConfig, triples=triple_list),
        "Train": procedure(train_reviewer, ReviewerConfig),
        "Write": procedure(write_plausible, VerifyConfig, triples=triple_list),
        "Reason": procedure(reason, ReasonConfig),
    },
    _service(cascade_pb2): {
        "Cascade": procedure(cascade, CascadeConfig, seeds=seed_list),
        "Write": procedure(write_cascade, CascadeWriteConfig, seeds=seed_list),
    },
    _service(ask_pb2): {"Ask": procedure(ask, AskConfig)},
    _service(documents_pb2): {
        "Load": procedure(load_documents, DocumentsLoadConfig),
        "List": procedure(list_collections),
        "Drop": procedure(drop_collection),
        "Search": procedure(search_documents, DocumentsSearchConfig, query=lambda _, text: text or ""),
        "Ask": procedure(ask_documents, DocumentsAskConfig),
    },
    _service(diagnosis_pb2): {
        "Diagnose": procedure(diagnose, DiagnoseConfig, observed=text_list),
        "Next": procedure(next_findings, NextConfig, observed=text_list),
    },
    _service(mapping_pb2): {
        "Stream": procedure(stream_mappings, StreamConfig),
        "Write": procedure(write_mappings, WriteConfig),
        "Review": procedure(review_mapping, ReviewConfig),
        "Export": procedure(export_mappings, ExportConfig),
        "Load": procedure(load_mappings, MappingReadConfig),
        "Train": procedure(train_mapping, TrainConfig),
        "Evaluate": procedure(evaluate_mapping, EvaluateConfig),
    },
}
