"""Which dump of a game is played, and whether it then gives the old stack's frames."""

import functools
import hashlib
import os
from pathlib import Path

from ale_py import ALEInterface, roms

from baselines_compat.support.errors import UserError

VARIABLE = "BASELINES_COMPAT_ROMS"
# The digests of the dumps in atari-py 0.2.6.
OLD_DUMPS = dict(
    pair.split(":")
    for pair in """
    adventure:4b27f539 air_raid:35be5542 alien:f1a0a23e amidar:056f5d88 assault:c31a1794 asterix:89a68746
    asteroids:ccbd3674 atlantis:0b33252b bank_heist:83b8c01c battle_zone:e434c0e1 beam_rider:79ab4123 berzerk:fac28963
    bowling:c9b7afad boxing:c3ef5c46 breakout:f34f08e5 carnival:de29e46d centipede:17d000a2 chopper_command:c1cb2284
    crazy_climber:55ef7b65 defender:e1029676 demon_attack:b24f6a58 double_dunk:cfc226d0 elevator_action:71f8bacf
    enduro:94b92a88 fishing_derby:b8865f05 freeway:8e0ab801 frostbite:4ca73eb9 gopher:8f90590d gravitar:4767356f
    hero:fca4a5be ice_hockey:47711c44 jamesbond:e5103025 journey_escape:718ae62c kaboom:dbdaf82f kangaroo:4326edb7
    krull:cc724ebe kung_fu_master:0b4e793c montezuma_revenge:3347a6dd ms_pacman:9469d182 name_this_game:f98d2276
    phoenix:7e52a950 pitfall:f73d2d0e pong:60e0ea3c pooyan:668dc528 private_eye:ef3a4f64 qbert:484b0076
    riverraid:da509600 road_runner:7d3cdde6 robotank:4f618c24 seaquest:240bfbac skiing:367411b7 solaris:e72eb8d4
    space_invaders:61dbe94f star_gunner:a3c1c700 tennis:a5c96b04 time_pilot:fc2104dd tutankham:66c2380c
    up_n_down:a499d720 venture:c63a98ca video_pinball:a2424c1a wizard_of_wor:663ef22e yars_revenge:ee8027d5
    zaxxon:eea0da9b
    """.split()
)
# ale-py has other dumps of these, which gave the same screens and memory over whole games of random play.
_PLAY_THE_SAME = ("kung_fu_master", "ms_pacman", "space_invaders", "venture", "yars_revenge")
_OTHER_LOGO = ("atlantis", "demon_attack")  # These differed only in the screen that a reset gives.
_NEVER_THE_SAME = {
    "adventure": "starts at a random frame in ale-py",
    "defender": "runs on ale-py's dump, since the old one hangs",
    "elevator_action": "has its cartridge's memory filled at each reset in ale-py",
}
_SIZES = range(2**11, 2**16 + 1)  # Of a cartridge, in bytes.


def folder() -> Path | None:
    """The one that the user has named."""
    return Path(name).expanduser().absolute() if (name := os.environ.get(VARIABLE)) else None


def shipped(game: str) -> str:
    return str(roms.get_rom_path(game))


def for_old_id(game: str) -> str:
    """The path of the dump that an old id plays."""
    if (place := folder()) is None:
        return shipped(game)
    path = place / f"{game}.bin"
    if not place.is_dir():
        raise UserError(f"{VARIABLE} is {place}, which is no folder.")
    if game == "defender" and (not path.is_file() or digest(str(path)) == OLD_DUMPS[game]):
        return shipped(game)
    if not path.is_file():
        if game not in OLD_DUMPS:
            return shipped(game)
        raise UserError(f"{VARIABLE} is {place}, which has no {path.name}. Name atari-py's folder atari_roms.")
    if path.stat().st_size not in _SIZES:
        raise UserError(f"{path} has {path.stat().st_size:,} bytes, so it is no ROM of an Atari 2600 game.")
    return str(path)


@functools.cache
def digest(path: str) -> str:
    """The start of the MD5 sum, by which emulators know a dump."""
    return hashlib.md5(Path(path).read_bytes(), usedforsecurity=False).hexdigest()[:8]


def game_in(path: Path) -> str | None:
    """The game of a dump that is ale-py's or atari-py's, or is in the user's folder under that game's name."""
    if not path.is_file():
        return None
    is_known = OLD_DUMPS.get(path.stem) == digest(str(path)) or path.absolute().parent == folder()
    return ALEInterface.isSupportedROM(path) or (path.stem if is_known else None)


def difference(game: str, path: str) -> str | None:
    """Why this dump of a game does not give the old stack's frames, if it does not."""
    if game in _NEVER_THE_SAME:
        return f"{_NEVER_THE_SAME[game]}, so a seed gives other frames than on the old stack."
    if game not in OLD_DUMPS:
        return "was not in atari-py, so it has no old frames to match."
    is_shipped = digest(path) == digest(shipped(game))
    if digest(path) == OLD_DUMPS[game] or (is_shipped and game in _PLAY_THE_SAME):
        return None
    is_logo = is_shipped and game in _OTHER_LOGO
    effect = "the first frame of each game has another logo" if is_logo else "its frames and scores may differ"
    return (
        f"runs on another dump of its ROM than atari-py had, so {effect}. "
        f"For the old dump, set {VARIABLE} to atari-py's folder of ROMs."
    )
