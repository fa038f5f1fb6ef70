"""HPO's gene associations, genes_to_phenotype.txt."""

import re

from nosograph.ontology.readers.builder import ReleaseBuilder
from nosograph.ontology.readers.request import Request
from nosograph.ontology.release import Concept, Release
from nosograph.reading.document import Document
from nosograph.reading.table import mentions, read_table

_COLUMNS = {"gene": ["ncbi_gene_id"], "symbol": ["gene_symbol"], "disease": ["disease_id"]}
_DISEASE = re.compile(r"OMIM:\d{6}|(?!OMIM:)[A-Za-z]+:\d+")


def is_genes(document: Document) -> bool:
    return mentions(document, "ncbi_gene_id", "disease_id")


def read_genes(request: Request) -> Release:
    remedy = "Load genes_to_phenotype.txt as HPO publishes it."
    table = read_table(request.document, _COLUMNS, _COLUMNS, remedy, request.config.sheet, full_rows=True)
    builder = ReleaseBuilder(request.document)
    seen: set[tuple[str, str]] = set()
    for number, (gene, symbol, disease) in table.rows:
        if (gene, disease) in seen:
            continue
        seen.add((gene, disease))
        gene_number = gene.removeprefix("NCBIGene:")
        if not gene_number.isdecimal() or not _DISEASE.fullmatch(disease):
            raise table.error(
                number,
                f"'{gene}' and '{disease}' are not a gene's number and a disease id like OMIM:154700, "
                "or the file is cut short. Correct the row, or download the file again.",
            )
        gene_id = f"NCBIGene:{gene_number}"
        if gene_id not in builder.concepts:
            builder.add(Concept(gene_id, None if symbol in ("", "-") else symbol), table.place(number))
        builder.link(gene_id, "ASSOCIATED_WITH", disease, table.place(number))
    return builder.build(request.config.ontology or "HPOG", None)
