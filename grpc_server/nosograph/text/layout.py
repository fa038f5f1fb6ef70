"""The sentences, sections and lists that bound the reach of a cue."""

import numpy as np

from nosograph.text.cue_search import IS_HEADING, FoundCues
from nosograph.text.cues import AFTER_A_LIST
from nosograph.text.subjects import stops_before_a_relative
from nosograph.text.tokens import Tokens, following, latest, previous, word_set

# Blank lines this close to a heading do not end its section.
HEADING_MARGIN = 3
# A shorter label in capitals is an acronym, and no heading.
SHORTEST_HEADING = 5
_POSSESSIVES = word_set("his her their my your")


class Layout:
    """Most arrays count by token, so that two tokens with the same count have no such boundary between them."""

    def __init__(self, tokens: Tokens, cues: FoundCues) -> None:
        self.commas = np.cumsum(tokens.among(","))
        self.conjunctions = np.cumsum(tokens.among({"and", "or", "nor"}))
        self.ands = np.cumsum(tokens.among({"and"}))
        self.lists = np.cumsum(tokens.among(AFTER_A_LIST))
        self.articles = np.cumsum(tokens.among({"a", "an"}))
        self.bracket_depth = np.cumsum(tokens.among("(").astype(np.intp) - tokens.among(")"))

        is_colon = tokens.among(":")
        in_cue = tokens.within(cues.firsts[1:-1], cues.lasts[1:-1])
        introduces = previous(in_cue | tokens.among({"following", "symptoms", "of", "include"})) | in_cue
        # "No cure for her neuropathy" takes it for granted, and "resolution of her neuropathy" does not.
        self.is_owned = previous(tokens.among(_POSSESSIVES) & ~previous(in_cue & tokens.among({"of"})))
        # The items of a list go on from the colon that opens it.
        opens_list = is_colon & following(following(tokens.is_bullet))
        self.opener = latest(opens_list | tokens.starts_line & ~tokens.is_bullet)
        self.is_item = opens_list[self.opener]
        ends = tokens.is_stop | is_colon & ~introduces & ~opens_list | tokens.among("?") & ~in_cue
        self.sentences = np.cumsum(ends)
        self.clauses = np.cumsum(ends | tokens.among(";"))
        ends[stops_before_a_relative(tokens)] = False
        # Runs of sentences about one person.
        self.topics = np.cumsum(ends)

        stands_alone = tokens.starts_line[cues.firsts] & following(tokens.ends_line)[cues.lasts]
        is_set_off = (previous(tokens.is_stop) | tokens.capital)[cues.firsts] & following(is_colon)[
            cues.lasts
        ]
        # Positions among the cues.
        self.headings = np.flatnonzero(IS_HEADING[cues.kinds] & (stands_alone | is_set_off))
        in_margin = np.zeros(len(tokens) + HEADING_MARGIN, dtype=bool)
        in_margin[cues.lasts[self.headings, None] + np.arange(HEADING_MARGIN) + 1] = True
        is_long = tokens.ends - tokens.starts >= SHORTEST_HEADING
        is_unlisted_heading = cues.is_label & tokens.all_capitals & is_long & ~in_cue
        ends_section = (
            tokens.is_edge | (tokens.is_blank_line | is_unlisted_heading) & ~in_margin[: len(tokens)]
        )
        self.sections = np.cumsum(ends_section)
        # A heading that denies or supposes holds for less: up to any label, or the end of its sentence.
        # If its items follow on its own line, they end with that line.
        ends_items = previous(latest(is_colon) > latest(tokens.ends_line)) & ~previous(is_colon)
        self.short_sections = np.cumsum(
            ends_section | cues.is_label | tokens.is_stop & (~tokens.ends_line | ends_items)
        )
