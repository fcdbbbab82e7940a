#!/bin/sh
# Stands in for `gh api`. A read prints the file of that path under ./api, and a write is noted in ./sent.
for argument; do
  case $argument in repos/*) path=${argument%%\?*} ;; POST | PATCH) method=$argument ;; esac
done
if [ -n "$method" ]; then
  { echo "$method $path"; cat "$argument"; } >> sent
else
  cat "api/$path"
fi
