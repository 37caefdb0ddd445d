-- A database from before Synedre: no foreign key down the hierarchy, no unique codename, no index, columns that
-- the ledger does not know, and the narrower checks and refusing triggers of later versions.
CREATE SCHEMA vaisseau_mere_ac;
SET search_path = vaisseau_mere_ac;

CREATE TABLE ps_ac_chantier (
    id_chantier serial PRIMARY KEY, codename varchar(64) NOT NULL, title varchar(255) NOT NULL, client_id varchar(32),
    status varchar(9) NOT NULL CONSTRAINT chantier_later_statuses CHECK (status NOT IN ('discovery', 'bascule')),
    priority varchar(2) NOT NULL DEFAULT 'P2',
    scope varchar(32) CHECK (scope IN ('synedre', 'codemyshop-oss', 'codemyshop-enterprise', 'tenant', 'business',
                                       'juridique', 'negociation', 'conseil')),
    current_focus text, deadline date, notes text, mission_letter text, preprod_test_plan text,
    ship_command varchar(255), auto_explode boolean NOT NULL DEFAULT true, archived_at timestamp,
    date_add timestamptz NOT NULL DEFAULT now(), date_upd timestamptz NOT NULL DEFAULT now(),
    budget_eur integer, signed_off boolean NOT NULL DEFAULT false
);
CREATE TABLE ps_ac_chantier_travail (
    id_travail serial PRIMARY KEY, id_chantier integer NOT NULL, codename varchar(64) NOT NULL,
    title varchar(255) NOT NULL,
    status varchar(9) NOT NULL DEFAULT 'planning'
        CONSTRAINT travail_later_statuses CHECK (status NOT IN ('test', 'bascule')),
    priority varchar(2) NOT NULL DEFAULT 'P2', current_phase varchar(128), current_task text, next_action text,
    blockers text, notes text, context_json text, decisions_json text, discoveries_json text,
    agent_codename varchar(64), agent_prompt text, zone_perimeter text, exit_criteria text,
    qa_iteration_count integer NOT NULL DEFAULT 0,
    depends_on_travail_id integer REFERENCES ps_ac_chantier_travail ON DELETE SET NULL,
    resolves_travail_id integer REFERENCES ps_ac_chantier_travail ON DELETE SET NULL,
    date_add timestamptz NOT NULL DEFAULT now(), date_upd timestamptz NOT NULL DEFAULT now(),
    branch text DEFAULT 'main', CHECK (resolves_travail_id <> id_travail)
);
CREATE INDEX old_depends ON ps_ac_chantier_travail (depends_on_travail_id) WHERE depends_on_travail_id IS NOT NULL;
CREATE INDEX old_resolves ON ps_ac_chantier_travail (resolves_travail_id) WHERE resolves_travail_id IS NOT NULL;

CREATE SEQUENCE cs_tache_numbers AS integer;
CREATE TABLE sy_chantier_tache (
    id_tache integer DEFAULT nextval('cs_tache_numbers') CONSTRAINT cs_tache_key PRIMARY KEY,
    id_travail integer NOT NULL, title varchar(255) NOT NULL, description text,
    status varchar(16) NOT NULL DEFAULT 'todo', priority varchar(2) NOT NULL DEFAULT 'P2',
    assignee_codename varchar(64), position integer NOT NULL DEFAULT 0,
    scope varchar(32) CHECK (scope IN ('synedre-internal', 'codemyshop-oss', 'codemyshop-enterprise', 'tenant-single',
                                       'tenant-multi', 'infra', 'doctrine')),
    estimated_h numeric(5, 2), estimated_tokens integer, actual_tokens integer, actual_cost_usd numeric(10, 4),
    recommended_model varchar(32), iteration_count integer NOT NULL DEFAULT 0, last_test_result varchar(16),
    last_test_at timestamptz, started_at timestamptz, finished_at timestamptz,
    date_add timestamptz NOT NULL DEFAULT now(), date_upd timestamptz NOT NULL DEFAULT now(),
    labels jsonb NOT NULL DEFAULT '[]'
);
ALTER SEQUENCE cs_tache_numbers OWNED BY sy_chantier_tache.id_tache;

CREATE TABLE sy_agents (
    id_agent serial PRIMARY KEY, codename varchar(64) NOT NULL UNIQUE, nickname varchar(64) NOT NULL,
    role varchar(255) NOT NULL, group_name varchar(64) DEFAULT 'execution', active integer NOT NULL DEFAULT 1,
    position integer NOT NULL DEFAULT 0, date_add timestamptz NOT NULL, date_upd timestamptz NOT NULL, avatar text
);
CREATE TABLE sy_chantier_agent (
    id_assignment serial PRIMARY KEY, id_chantier integer NOT NULL, agent_codename varchar(64) NOT NULL,
    role varchar(32) NOT NULL CHECK (role IN ('production', 'lead_production', 'validation', 'lead_validation')),
    position integer NOT NULL DEFAULT 0, date_assigned timestamptz NOT NULL DEFAULT now(),
    date_unassigned timestamptz, notes text, UNIQUE (id_chantier, agent_codename, role)
);
CREATE TABLE sy_chantier_lock (
    id_chantier integer, owner_kind varchar(8) CHECK (owner_kind IN ('user', 'worker')),
    session_id varchar(64) NOT NULL, terminal_pid integer, hostname varchar(64),
    opened_at timestamptz NOT NULL DEFAULT now(), last_activity timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (id_chantier, owner_kind)
);
CREATE TABLE sy_tache_iteration (
    id_iteration serial PRIMARY KEY, id_tache integer NOT NULL, iteration_n integer NOT NULL,
    agent_codename varchar(64), reason text, action text, observation text, test_result varchar(16),
    tokens_used integer, date_add timestamptz NOT NULL DEFAULT now(), UNIQUE (id_tache, iteration_n)
);
CREATE TABLE sy_tache_skill (
    id_tache_skill serial PRIMARY KEY, id_tache integer NOT NULL, skill_name varchar(64) NOT NULL,
    position integer NOT NULL DEFAULT 0, date_add timestamptz NOT NULL DEFAULT now(), UNIQUE (id_tache, skill_name)
);
CREATE TABLE sy_chantier_tool (
    id_tool serial PRIMARY KEY, id_chantier integer, slug varchar(64) NOT NULL, label varchar(128) NOT NULL,
    active smallint NOT NULL DEFAULT 1,
    date_add timestamptz NOT NULL DEFAULT now(), date_upd timestamptz NOT NULL DEFAULT now()
);
CREATE TABLE sy_tache_tool (
    id_tache_tool serial PRIMARY KEY, id_tache integer NOT NULL, id_tool integer NOT NULL,
    position integer NOT NULL DEFAULT 0, date_add timestamptz NOT NULL DEFAULT now(), UNIQUE (id_tache, id_tool)
);
CREATE TABLE sy_travail_dep (
    id_travail_blocked integer, id_travail_blocker integer, date_add timestamp NOT NULL DEFAULT now(),
    PRIMARY KEY (id_travail_blocked, id_travail_blocker)
);
CREATE TABLE sy_tache_dep (
    id_dep serial PRIMARY KEY, id_tache_blocked integer NOT NULL, id_tache_blocker integer NOT NULL,
    date_add timestamp NOT NULL DEFAULT now(), UNIQUE (id_tache_blocked, id_tache_blocker)
);
CREATE TABLE ps_ac_inbox_emails (
    id_email serial PRIMARY KEY, imap_id varchar(255) NOT NULL UNIQUE, from_email varchar(255) NOT NULL,
    from_name varchar(255), subject varchar(500), date_received timestamp, client_name varchar(100),
    status varchar(11) NOT NULL DEFAULT 'new', notes text, treated_by varchar(100), treated_at timestamp,
    created_at timestamp NOT NULL DEFAULT now(), updated_at timestamp NOT NULL DEFAULT now(), id_chantier integer
);
-- sy_chantier_qa_run is left for `migrate` to create.

INSERT INTO sy_agents (codename, nickname, role, active, date_add, date_upd) VALUES
    ('developer', 'Dev', 'Builds', 1, now(), now()), ('Old Timer', 'Old', 'Retired', 0, now(), now());
INSERT INTO ps_ac_chantier (codename, title, status, archived_at, budget_eur, notes) VALUES
    ('shop', 'Boutique', 'dev', NULL, 900, E'Première ligne\r\nSeconde'),    -- 1
    ('twin', 'First twin', 'draft', NULL, NULL, NULL),                       -- 2
    ('twin', 'Second twin', 'review', NULL, NULL, NULL),                     -- 3
    ('Old_Name', 'Archived', 'done', '2025-06-01 12:00', NULL, NULL),        -- 4
    ('stuck', 'Left by raw SQL', 'dev', NULL, NULL, NULL);                   -- 5
INSERT INTO ps_ac_chantier_travail (id_chantier, codename, title, status, context_json, decisions_json, branch) VALUES
    (1, 'Cart_V2', 'Cart', 'dev', '{branch: cart}', 'chose "Stripe", l''été', 'cart'),    -- 1
    (1, 'mails', 'Mails', 'review', '', 'null', NULL),                                    -- 2
    (4, 'left-open', 'Open under a done chantier', 'dev', NULL, NULL, NULL),              -- 3
    (4, 'closed', 'Done over an open tache', 'done', NULL, NULL, NULL),                   -- 4
    (5, 'ended', 'All its taches are done', 'dev', NULL, '[]', NULL),                     -- 5
    (999, 'lost', 'An orphan', 'dev', NULL, NULL, NULL);                                  -- 6
INSERT INTO sy_chantier_tache (id_travail, title, status, assignee_codename, labels) VALUES
    (1, 'Pay', 'todo', 'departed', '["money"]'),    -- 1
    (1, 'Refund', 'testing', 'developer', '[]'),    -- 2
    (2, 'Send', 'iterating', NULL, '[]'),           -- 3
    (4, 'Forgotten', 'todo', NULL, '[]'),           -- 4
    (5, 'Ended', 'done', NULL, '[]'),               -- 5
    (6, 'Under an orphan', 'todo', NULL, '[]'),     -- 6
    (999, 'An orphan', 'todo', NULL, '[]');         -- 7
INSERT INTO sy_chantier_agent (id_chantier, agent_codename, role, date_unassigned) VALUES
    (1, 'Old Timer', 'validation', now()), (999, 'developer', 'production', NULL);
INSERT INTO sy_chantier_lock (id_chantier, owner_kind, session_id) VALUES (999, 'user', 'gone');
INSERT INTO sy_tache_tool (id_tache, id_tool) VALUES (1, 999);
INSERT INTO sy_tache_dep (id_tache_blocked, id_tache_blocker) VALUES (2, 1), (2, 999);
INSERT INTO sy_travail_dep VALUES (1, 999);
INSERT INTO ps_ac_inbox_emails (imap_id, from_email, id_chantier) VALUES ('1', 'client@example.org', 1);

CREATE FUNCTION refuse() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN RAISE EXCEPTION '%', TG_ARGV[0]; END $$;
CREATE TRIGGER sign_off BEFORE UPDATE OF status ON ps_ac_chantier FOR EACH ROW
    WHEN (NEW.status = 'done' AND OLD.status <> 'done' AND NOT NEW.signed_off) EXECUTE FUNCTION refuse('not signed off');
CREATE TRIGGER merge_first BEFORE UPDATE OF status ON ps_ac_chantier_travail FOR EACH ROW
    WHEN (NEW.status = 'done' AND NEW.branch = 'unmerged') EXECUTE FUNCTION refuse('merge the branch first');
CREATE TRIGGER no_column_dependency BEFORE INSERT OR UPDATE OF depends_on_travail_id ON ps_ac_chantier_travail
    FOR EACH ROW WHEN (NEW.depends_on_travail_id IS NOT NULL) EXECUTE FUNCTION refuse('use sy_travail_dep');
