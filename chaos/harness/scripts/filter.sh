#!/bin/sh
# Git runs this halfway through a checkout or a snapshot, while it holds the index's lock.
moment "$1"
exec cat
