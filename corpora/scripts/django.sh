#!/usr/bin/env bash
# Captures Django's test runner and migrations (PyPI: django).
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/lib.sh"

hide_path "$(python3 -c 'import sys; print(sys.prefix)')" /home/dev/.venv
hide_path "$(python3 -c 'import sys; print(sys.base_prefix)')" /usr/local
version "Django $(django-admin --version)"
project shop
django-admin startproject shop .
{
    printf 'from django.contrib.auth.models import Group\nfrom django.test import TestCase\n\n\nclass GroupTests(TestCase):\n'
    for i in {1..20}; do printf '    def test_create_%d(self):\n        Group.objects.create(name="team %d")\n\n' "$i" "$i"; done
} >shop/tests.py
capture django/test-pass 'python manage.py test -v 2'
capture django/migrate 'python manage.py migrate'
cat >>shop/tests.py <<'EOF'
    def test_count(self):
        self.assertEqual(Group.objects.count(), 1)

    def test_get(self):
        Group.objects.get(name="staff")
EOF
capture django/test-fail 'python manage.py test -v 2'
echo 'INSTALLED_APPS.remove("django.contrib.sessions"); MIDDLEWARE = []' >>shop/settings.py
capture django/check-fails 'python manage.py test'
