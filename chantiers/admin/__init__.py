"""The ledger's admin. Importing a module registers its pages, actions and panels."""
