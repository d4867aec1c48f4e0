#!/usr/bin/env bash
# Captures Bundler on installed gems (Debian: ruby-bundler, ruby-rspec and rubocop).
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/lib.sh"

version "$(bundle --version)"
project shop
capture bundler/no-gemfile 'bundle install --local'
printf 'source "file://%s"\ngem "rspec"\ngem "rubocop"\n' "$PWD" >Gemfile
capture bundler/install 'bundle install --local'
echo 'gem "money", "~> 6.0"' >>Gemfile
capture bundler/missing-gem 'bundle install --local'
