session_dep = readers_dep
