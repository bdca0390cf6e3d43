"""Tables of the old modules, one for each library. `legacy.modules` explains how to read them."""
