"""The typed settings of an audit, and how they are read from YAML."""
