"""Writes to parts of a table, and to its array."""
import warnings

import gym  # noqa: F401
import numpy as np
import pandas as pd

warnings.simplefilter("ignore")

WRITES = """
t["a"][1] = 9
t.a[t.b > 4] = 9
t["a"][1] += 9
t["a"].iloc[:2] = 9
t["a"].at[1] = 9
t.loc[:, "a"][1] = 9
t["a"][1:][2] = 9
t[:2]["a"][0] = 9
t.loc[1]["a"] = 9
t.iloc[1][0] = 9
t.loc[1]["c"] = 9
t[t.b > 4]["a"] = 9
t[["a"]]["a"][0] = 9
t["a"].copy()[0] = 9
t["a"].replace(1.0, 9.0, inplace=True)
t["a"].replace(1.0, 9.0)
t["a"][0] = np.nan; t.a.fillna(9, inplace=True)
t["a"].clip(2, 2, inplace=True)
t["a"].update(pd.Series([9.0]))
c = t["a"]; c[0] = 8; c[1] = 9; u = c
c = t["a"]; c -= 1
t["a"] /= 2
u = t[:2]; u.loc[0, "a"] = 9
u = t[:2]; u["c"] = 9.0
u = t.reset_index(drop=True); t["a"][0] = 9
u = t.reset_index(drop=True); u["a"][0] = 9
for _, row in t.iterrows(): row["a"] = 9
t.values[0, 0] = 9
t.to_numpy()[0, 0] = 9
t["a"].values[0] = 9
v = t.a.values; w = t.b.values; v[0] = 8; w[0] = 9
v = t.a.values; t.loc[1, "a"] = 7; t["a"][2] = 8; v[0] = 9
u = t.rename(columns=str.upper); t.a.values[0] = 9
v = t.a.values; u = t.rename(columns=str.upper); v[0] = 9
v = t.a.values; u = t.drop(columns="b"); v[0] = 9
v = t.a.values; u = t[["a"]]; v[0] = 9
v = t.a.values; u = pd.concat([t.a], axis=1); v[0] = 9
v = t.a.values; u = pd.DataFrame({"c": t.a}); v[0] = 9
v = t.a.values; u = pd.DataFrame(index=t.index); u["c"] = t.a; v[0] = 9
u = t.a; u.values[0] = 9
u = t.iloc[1][0] + t.loc[1][-1] + np.zeros(1)
"""

for write in WRITES.strip().splitlines():
    print(write)
    for dtype in (float, int):
        t = pd.DataFrame({"a": [1.0, 2.0, 3.0], "b": np.array([4, 5, 6], dtype)})
        u = []
        exec(write)
        print("   ", np.array(t, float).T.tolist(), np.array(u, float).T.tolist())
