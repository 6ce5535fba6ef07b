"""Random sequences of review operations, checked against a model made of plain dicts."""

import copy
import itertools
import tempfile
from pathlib import Path

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule

from phraseme.lexicon.review import actions
from phraseme.lexicon.review.exporting import build_reviewed_lexicon, export_review
from phraseme.lexicon.review.importing import import_file
from support.reviews import make_entry, open_review_file, open_sheet_rows, write_entries

NAMES = ["red tape", "old boat", "wet net"]
COLUMNS = ["expression", "category", "note", "owner", "decision"]
ENTRY_NAMES = st.sampled_from(NAMES)
SHEET_DECISIONS = {"Yes": "accept", "no": "reject", "skip": "", "": ""}


class ReviewModel:
    """Each entry's overrides and merge target, with a stack of earlier states for undo."""

    def __init__(self):
        self.entries = {name: dict.fromkeys([*COLUMNS, "target"], "") for name in NAMES}
        self.history = []
        self.run_index = 0

    def get_discovered_values(self, name):
        if self.run_index % 2:
            return {"expression": name.title(), "category": "name"}
        return {"expression": name, "category": "compound"}

    def get_root(self, name):
        return self.get_root(target) if (target := self.entries[name]["target"]) else name

    def list_merged_names(self, name):
        return [other for other in NAMES if other != name and self.get_root(other) == name]

    def get_row(self, name):
        discovered = self.get_discovered_values(name)
        row = {
            column: self.entries[name][column] or discovered.get(column, "") for column in COLUMNS
        }
        notes = [self.entries[other]["note"] for other in [name, *self.list_merged_names(name)]]
        row["note"] = "\n".join(filter(None, notes))
        row["decision"] = self.entries[self.get_root(name)]["decision"].replace("skip", "")
        return row

    def get_rows(self):
        return {name: self.get_row(name) for name in NAMES if self.get_root(name) == name}

    def apply_updates(self, updates):
        """Apply (name, field, value) triples as one action, and count the changed entries."""
        before = copy.deepcopy(self.entries)
        for name, field, value in updates:
            self.entries[name][field] = value
        if self.entries != before:
            self.history.append(before)
        return sum(self.entries[name] != before[name] for name in NAMES)

    def list_approvals(self, name, row):
        """Accepting an entry fixes the headword and category that the reviewer saw in `row`."""
        return [(name, c, self.entries[name][c] or row[c]) for c in ("expression", "category")]

    def import_rows(self, exported_rows, edited_rows):
        """Return the number of changed entries, and the conflicts as (name, column)."""
        implied_updates, updates, conflicts = [], [], set()
        for name, column in itertools.product(edited_rows, COLUMNS):
            base, value = exported_rows[name][column], edited_rows[name][column]
            current, entry = self.get_row(name)[column], self.entries[name]
            if value in (base, current):
                continue
            is_from_discovery = column in ("expression", "category") and not entry[column]
            if column == "decision" and entry["target"]:
                conflicts.add((name, column))
            elif current == base or is_from_discovery:
                updates.append((name, column, value))
                if column == "note":
                    implied_updates += [(n, "note", "") for n in self.list_merged_names(name)]
                if value == "accept":
                    implied_updates += self.list_approvals(name, edited_rows[name])
            elif column == "note" and entry["note"] == base:
                updates.append((name, column, value))
            else:
                conflicts.add((name, column))
        return self.apply_updates(implied_updates + updates), conflicts


class ReviewMachine(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.directory = tempfile.TemporaryDirectory()
        self.lexicon_path = Path(self.directory.name, "lexicon.parquet")
        self.model = ReviewModel()
        self.unique_texts = (f"text {index}" for index in itertools.count())
        self.write_lexicon()
        self.review = open_review_file(self.lexicon_path)

    def teardown(self):
        self.review.close()
        self.directory.cleanup()

    def write_lexicon(self):
        size = self.model.run_index + 1
        entries = [make_entry(**self.model.get_discovered_values(n), count=size) for n in NAMES]
        write_entries(self.lexicon_path, entries, word_count=1000 * size)

    @rule(name=ENTRY_NAMES, decision=st.sampled_from(["accept", "reject", "skip", ""]))
    def set_decision(self, name, decision):
        actions.set_decision(self.review, [NAMES.index(name)], decision)
        approvals = self.model.list_approvals(name, self.model.get_row(name))
        self.model.apply_updates(
            [(name, "decision", decision), *approvals * (decision == "accept")]
        )

    @rule(name=ENTRY_NAMES, column=st.sampled_from(["expression", "category", "note"]))
    def update_entry(self, name, column):
        value, field = next(self.unique_texts), column.replace("expression", "headword")
        actions.update_entry(self.review, NAMES.index(name), {field: value})
        self.model.apply_updates([(name, column, value)])

    @rule(name=ENTRY_NAMES, target_name=ENTRY_NAMES, confirmed=st.booleans())
    def merge_or_separate_entry(self, name, target_name, confirmed):
        row, entries = NAMES.index(name), self.model.entries
        if name == target_name or entries[target_name]["target"]:
            actions.merge_entry(self.review, row, None)
            self.model.apply_updates([(name, "target", "")])
            return
        question = actions.merge_entry(self.review, row, NAMES.index(target_name), confirmed)
        is_accepted = entries[name]["decision"] == "accept"
        target_decision = entries[target_name]["decision"]
        assert bool(question) == (is_accepted and target_decision == "reject" and not confirmed)
        updates = [] if question else [(name, "target", target_name)]
        owner, target_owner = entries[name]["owner"], entries[target_name]["owner"]
        if owner and not question and f"\n{owner}\n" not in f"\n{target_owner}\n":
            updates.append((target_name, "owner", f"{target_owner}\n{owner}".strip()))
        if is_accepted and target_decision in ("", "skip"):
            updates.append((target_name, "decision", "accept"))
            updates += self.model.list_approvals(target_name, self.model.get_row(target_name))
        self.model.apply_updates(updates)

    @initialize(has_merged_notes=st.booleans())
    def export_first_sheet(self, has_merged_notes):
        if has_merged_notes:  # Random steps alone rarely reach this state before an export.
            for name in NAMES:
                self.update_entry(name, "note")
            self.merge_or_separate_entry(NAMES[1], NAMES[0], confirmed=False)
        self.export_sheet("csv")

    @rule(suffix=st.sampled_from(["csv", "csv", "xlsx"]))
    def export_sheet(self, suffix):
        self.sheet = self.lexicon_path.with_name(f"{next(self.unique_texts)}.{suffix}")
        export_review(self.review, self.sheet)
        self.exported_rows, self.edited_rows = self.model.get_rows(), self.model.get_rows()

    @rule(
        edits=st.lists(
            st.tuples(ENTRY_NAMES, st.sampled_from(COLUMNS), st.integers(0, 3)), min_size=1
        ),
        is_row_deleted=st.sampled_from([False, False, False, True]),
        is_imported=st.booleans(),
    )
    def update_sheet(self, edits, is_row_deleted, is_imported):
        with open_sheet_rows(self.sheet) as rows:
            rows.reverse()
            if is_row_deleted and len(rows) > 1:
                del self.edited_rows[rows.pop()["lemmas"]]
            for (name, column, choice), row in itertools.product(edits, rows):
                if row["lemmas"] == name:
                    row[column] = cell = self.choose_cell(name, column, choice)
                    self.edited_rows[name][column] = SHEET_DECISIONS.get(cell, cell)
        if is_imported:
            self.import_sheet()

    def choose_cell(self, name, column, choice):
        """Return a new text, or else the lexicon's value, an empty cell or an appended line."""
        if column == "decision":
            return list(SHEET_DECISIONS)[choice]
        if choice == 0:
            return self.model.get_discovered_values(name).get(column, "")
        if choice == 1 and column == "note":
            return f"{self.edited_rows[name]['note']}\n{next(self.unique_texts)}".strip()
        return next(self.unique_texts)

    @rule()
    def import_sheet(self):
        expected = self.model.import_rows(self.exported_rows, self.edited_rows)
        result = import_file(self.review, self.sheet)
        conflicts = {(c.key.removeprefix("other:"), c.field) for c in result.conflicts}
        assert (result.changed_count, conflicts) == expected
        assert import_file(self.review, self.sheet).changed_count == 0
        self.export_sheet("csv")

    @rule()
    def run_discovery_again(self):
        self.review.close()
        self.model.run_index += 1
        self.write_lexicon()
        self.review = open_review_file(self.lexicon_path)
        assert self.review.conflicts == []

    @rule()
    def undo_action(self):
        label, _ = self.review.store.undo()
        self.review.refresh()
        assert bool(label) == bool(self.model.history)
        if label:
            self.model.entries = self.model.history.pop()

    @invariant()
    def check_review_equals_model(self):
        assert {
            entry["lemmas"]: {column: entry.get(column, "") for column in COLUMNS}
            for entry in build_reviewed_lexicon(self.review)
        } == self.model.get_rows()


TestReviewMachine = ReviewMachine.TestCase
TestReviewMachine.settings = settings(max_examples=30, stateful_step_count=30)
