"""The worker: the Python end of Spark's worker protocol, with the extensions that Java asks for."""
