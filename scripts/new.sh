#!/usr/bin/env bash
# `./dev new`: writes a project from plugins/template, with its own copy of all that it needs of Gangway.
set -euo pipefail
# shellcheck source=scripts/tools.sh
source "$(dirname "$0")/tools.sh"

usage="./dev new DIR [--maven] [--permissive]"
folder='' kind=gradle build_command='./gradlew build' jar=build/libs/app.jar
for argument; do
    case $argument in
        --maven) kind=maven build_command='mvn package' jar=target/app.jar ;;
        --help | -h) echo "Usage: $usage" && exit ;;
        -*) die "there is no option $argument: $usage" ;;
        *)
            [[ -z $folder ]] || die "new takes one folder: $usage"
            folder=$argument
            ;;
    esac
done
[[ -n $folder ]] || die "new needs the folder to write to: $usage"
[[ ! -e $folder || (-d $folder && -z $(ls -A "$folder")) ]] || die "$folder exists, and is not an empty folder."

# The project is put together elsewhere, so that a failure leaves no half of it.
draft=$(mktemp -d)
trap 'rm -rf "$draft"' EXIT
publish_to_build
for part in common "$kind"; do
    tar -C "$root/plugins/template/$part" --exclude target -cf - . | tar -C "$draft" -xof -
done
mkdir -p "$draft/.gangway/crates"
cp -R "$build_folder/repository" "$draft/.gangway/repository"
(cd "$draft/.gangway/crates" && jar --extract --file "$build_folder/plugins/tool/distributions/crates.zip")

for file in "$draft"/* "$draft/kernels/Cargo.toml"; do
    [[ -f $file ]] || continue
    text=$(sed -e "s|GANGWAY_VERSION|$(gangway_version)|; s|GRADLE_VERSION|$gradle_version|" \
        -e "s|GANGWAY_ARTIFACT|$artifact|" \
        -e "s|BUILD_COMMAND|$build_command \&\& java -jar $jar|" \
        -e "s|\"[./]*rust/kernel\"|\"../.gangway/crates/kernel\"|" "$file")
    printf '%s\n' "$text" >"$file"
done

mkdir -p "$folder"
cp -R "$draft/." "$folder"
printf 'Wrote the project. To build and run it:\n\n  cd %q\n  %s && java -jar %s\n' "$folder" "$build_command" "$jar"
