# Functions that try things in the sandbox, for `briefing.rs`. Each prints what it finds, and nothing that varies.
# shellcheck shell=sh

# Prints a command that starts, with its version.
works() {
  if printed=$("$@" 2>&1); then
    version=$(printf '%s\n' "$printed" | grep -v '^Picked up' | grep -oE '[0-9]+(\.[0-9]+)+' | head -n 1)
    echo "works $(echo "$*" | sed -E 's/ -*version$//') $version"
  fi
}

# Whether any of the paths exists.
any() {
  for path; do [ -e "$path" ] && return; done
  return 1
}

# Each of the rest takes a manifest's folder and the names of its dependencies, and prints those that are installed.

python_packages() {
  shift
  python3 -c '
import importlib.metadata, sys
for name in sys.argv[1:]:
    if any(importlib.metadata.distributions(name=name)):
        print("has", name)' "$@"
}

node_packages() {
  start=$1
  shift
  for name; do
    folder=$start
    until [ -e "$folder/node_modules/$name" ] || [ "$folder" = . ]; do folder=$(dirname "$folder"); done
    any "$folder/node_modules/$name" && echo "has $name"
  done
}

go_modules() {
  folder=$1
  shift
  for name; do
    escaped=$(echo "$name" | sed 's/[A-Z]/!&/g' | tr '[:upper:]' '[:lower:]')
    any "$folder/vendor/$name" "$GOMODCACHE/$escaped"@* && echo "has $name"
  done
}

crates() {
  shift
  for name; do any "$HOME"/.cargo/registry/src/*/"$name"-[0-9]* && echo "has $name"; done
}

gems() {
  ruby -e '
bundle = "#{ARGV.shift}/vendor/bundle/ruby/*/gems"
ARGV.each do |name|
  puts "has #{name}" if Gem::Specification.find_all_by_name(name).any? || Dir["#{bundle}/#{name}-[0-9]*"].any?
end' "$@"
}

jars() {
  shift
  for name; do
    any "$HOME/.m2/repository/$(echo "${name%:*}" | tr . /)/${name#*:}" \
      "$HOME/.gradle/caches/modules-2/files-2.1/${name%:*}/${name#*:}" && echo "has $name"
  done
}

nuget_packages() {
  shift
  for name; do any "$HOME/.nuget/packages/$(echo "$name" | tr '[:upper:]' '[:lower:]')" && echo "has $name"; done
}
