"""Tables, migrations and all SQL. Functions take a connection, so the caller decides what is one transaction."""
