#!/usr/bin/env bash
# Captures Composer on local packages (Debian: composer).
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/lib.sh"

export COMPOSER_HOME=$WORK/.composer COMPOSER_ALLOW_SUPERUSER=1 COMPOSER_DISABLE_NETWORK=1
version "$(composer --version | cut -d' ' -f1-3)"
project shop
capture composer/no-manifest 'composer install'
requires=
for name in accounts baskets catalog coupons emails invoices orders payments refunds stock; do
    echo "{\"name\": \"shop/$name\", \"version\": \"1.2.0\"}" | put "packages/$name/composer.json"
    requires+="\"shop/$name\": \"^1.0\", "
done
put composer.json <<EOF
{
  "repositories": [{"type": "path", "url": "packages/*"}, {"packagist.org": false}],
  "require": {$requires"php": ">=7"}
}
EOF
capture composer/install 'composer install'
rm -r vendor
capture composer/install-locked 'composer install'
sed -i 's/>=7/^5.6/; s|orders": "^1|orders": "^2|' composer.json
capture composer/conflict 'composer update'
