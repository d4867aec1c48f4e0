#!/usr/bin/env bash
# Captures Mix and ExUnit (Debian: elixir).
# shellcheck source-path=SCRIPTDIR
source "$(dirname "$0")/lib.sh"

version "$(elixir --version | sed -n '/^Elixir/p')"
project shop
capture mix/no-project 'mix test'
mix new . >/dev/null
put test/shop_test.exs <<'EOF'
defmodule ShopTest do
  use ExUnit.Case
  for n <- 1..40 do
    test "basket of #{n} items", do: assert(unquote(n) > 0)
  end
end
EOF
capture mix/test-trace 'mix test --trace --seed 0'
put test/discount_test.exs <<'EOF'
defmodule DiscountTest do
  use ExUnit.Case
  test "rounds half up" do
    assert div(1999, 2) == 1000
  end

  test "converts to pounds" do
    assert Map.fetch!(Map.new(), :gbp) > 0
  end
end
EOF
capture mix/test-failures 'mix test --seed 0'
put lib/cart.ex <<'EOF'
defmodule Cart do
  def total(items, unused), do: sum(items)
end
EOF
capture mix/compile-error 'mix test'
