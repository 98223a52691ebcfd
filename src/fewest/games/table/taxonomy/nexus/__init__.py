"""The NEXUS format of Maddison, Swofford and Maddison (1997)."""
