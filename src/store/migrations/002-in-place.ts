export const inPlace = `
-- A correction in place changes which names a decision introduces. Null stands for those that it first had.
ALTER TABLE placements ADD COLUMN introduced TEXT; -- JSON

-- A decision can stand in several plans, since it follows its work from one worktree to another.
DROP INDEX placements_by_decision;
CREATE UNIQUE INDEX placements_by_decision ON placements(decision_id, root_id, since);

-- A plan that came from elsewhere: when it last brought something, and the plan here of which it
-- is another version.
ALTER TABLE roots ADD COLUMN received_at TEXT;
ALTER TABLE roots ADD COLUMN diverged_from TEXT REFERENCES roots(id) ON DELETE SET NULL;

-- For each plan, decision, correction and attempt that has arrived, the ID under which it travels.
CREATE TABLE shared_ids (
  root_id   TEXT NOT NULL REFERENCES roots(id) ON DELETE CASCADE,
  id        TEXT NOT NULL,
  shared_id TEXT NOT NULL,
  PRIMARY KEY (root_id, id)
) WITHOUT ROWID;

-- The commits on remotes of which a plan has everything, so that a pull need not fetch them.
CREATE TABLE pulled (
  commit_id TEXT PRIMARY KEY,
  root_id   TEXT NOT NULL REFERENCES roots(id) ON DELETE CASCADE
) WITHOUT ROWID;
`;
