// Real graders' counts. Rows are the true grade, and columns the label given.

// As in losses/observers.py.
export const KRAUSE_2018 = [
  [1469, 4, 5, 0, 0],
  [58, 62, 5, 0, 0],
  [22, 3, 118, 1, 0],
  [0, 0, 13, 36, 1],
  [0, 0, 0, 1, 15],
];

// The votes of losses/vader.npz against each tweet's median, as the chapter on observers counts.
export const VADER = [
  [8650, 3620, 87, 51, 17],
  [6050, 23664, 3973, 1377, 105],
  [198, 4504, 22048, 7314, 442],
  [89, 1515, 5876, 39383, 9560],
  [10, 40, 159, 5433, 11585],
];

// Nottingham grades from figure 1D of Cserni et al. (2022), as github.com/2grep/mOm saved them,
// against each case's median.
export const CSERNI_2022 = [
  [171, 25, 2],
  [44, 339, 67],
  [0, 47, 205],
];
