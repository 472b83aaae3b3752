#!/bin/sh
# rare.sh FOLDER PAIR...: plain nir-check must tell each pair apart, with an input that shows it.
folder=$1
shift
for pair; do
    echo "$pair"
    nir-check "$folder/$pair.before.nir" "$folder/$pair.after.nir" -o input.test
    [ $? = 3 ] && nir-run "$folder/$pair.before.nir" input.test || exit 1
    nir-run "$folder/$pair.after.nir" input.test
    [ $? = 3 ] || exit 1
done
