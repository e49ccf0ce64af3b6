"""The model-labelled word lists of the request grammar. Entries are separated by commas."""

from dataclasses import dataclass

from playrec_db.query.moods import FEATURES
from playrec_db.query.text.genres import build_key


def _parse_keys(entries: str) -> frozenset[str]:
    return frozenset(map(build_key, entries.split(",")))


STOP_WORDS = _parse_keys("""
    a, an, the, some, any, my, our, your, his, s, of, in, on, at, as, so, from, by, into, up, out,
    kinda, kind of, sort of, type of, kind, kinds, sort, bit, little, very, really, too, super,
    pretty, much, many, way, more, most, all, other, others, good, great, best, greatest, nice,
    cool, top, big, huge, right now, now, today, etc, e.g., official, video, audio, lyrics, mv,
    feat, ft, sounding, style, type, lots, lot, only, mostly, even, one, ones, de, la, el, las, los,
    un, una, algo, du, des, le, les, une, etwas, die, der, das, uma
""")
# Greetings, thanks, opinions, requests, and the function words of full sentences.
CHAT_WORDS = _parse_keys("""
    of course, hahaha, uhm, go, fav, fave, wanting, will like, rate, rated, remember, agree, okey,
    please, pls, plz, thanks, thank, thx, ty, lol, lmao, haha, hey, hi, hello, yo, sup, ok, okay,
    um, uh, hmm, oh, ooh, ah, wow, yes, yeah, yep, yup, nope, nah, sure, alright, sorry, bye,
    goodbye, cheers, appreciate, appreciated, welcome, good morning, good evening, good afternoon,
    how are you, have a good day, have a nice day, have a great day, have a good night,
    have a great night, guys, anyone, anybody, someone, everyone, bot, por favor, bitte, gracias,
    merci, danke, i, im, ive, id, ill, me, myself, we, us, you, u, youre, youve, it, its, he, she,
    him, her, they, theyre, them, their, that, thats, this, these, those, there, theres, here, what,
    whats, which, who, whos, how, why, where, if, than, then, though, although, however, as well,
    well, also, else, either, both, each, every, such, same, another, again, still, yet, already,
    ever, never, always, usually, often, sometimes, lately, recently, currently, actually,
    definitely, probably, perhaps, maybe, possibly, possible, especially, specifically,
    particularly, particular, quite, honestly, totally, absolutely, exactly, basically, generally,
    anyway, so far, for now, for me, for us, for sure, for example, in general, this time, next,
    first, second, third, last, is, are, am, was, were, be, been, being, do, does, did, have, has,
    had, can, could, would, should, will, might, may, must, got, get, gets, give, gimme, show, make,
    making, create, creating, build, put, put together, add, added, adding, include, included,
    including, throw in, play, plays, played, queue, hear, heard, hearing, listen, listened,
    listening, find, finding, found, recommend, recommended, suggest, suggested, want, wants,
    wanted, wanna, need, needs, looking, look, searching, seeking, hoping, hope, wondering, think,
    thinking, thought, guess, know, mean, meant, said, tell, see, try, trying, start, keep,
    keep going, continue, let, lets, send, share, use, pick, choose, check, switch, change,
    discover, discovered, explore, seem, seems, sound, sounds, enjoy, enjoyed, enjoying, prefer,
    liked, likes, liking, loved, loves, loving, dig, obsessed, interested, fan, fans, fan of,
    favorite, favourite, favorites, favourites, awesome, amazing, perfect, excellent, fantastic,
    wonderful, brilliant, lovely, fine, spot on, nice work, good work, great work, done, finished,
    asked, asking, doing, right, wrong, better, enough, different, choice, choices, picks,
    selection, selections, option, options, idea, ideas, results, recommendation, suggestion, job,
    variety, thing, taste, whatever, surprise me, can you help, could you help, please help,
    need help, your help, the help, help me find, want to, need to, like to, love to, have to,
    going to, used to, trying to, looking to, able to, listen to, listening to, listened to,
    to listen to, to hear, to add, looking for, look for, searching for, thanks for, thank you for,
    care for, in the mood for, how about, what about, thinking about, happy with, that works,
    will work, would work, go with, start with, i like, we like, id like, would like, really like,
    also like, do like, feel like, might like, i love, we love, id love, would love, really love,
    also love, do love, absolutely love, love it, love this, love that, love these, love those,
    love them, love the, love all, not sure, not bad, not only, not just, why not, no problem,
    no worries, no thanks, no idea, dont know, do not know, dont mind, dont have, dont see,
    dont forget, cant wait, cant get enough
""")
# A clause that begins with one of these comments on earlier songs: "those were spot on".
COMMENT_SUBJECTS = _parse_keys("this, that, thats, these, those, they, theyre")
MUSIC_NOUNS = _parse_keys("""
    song, songs, track, tracks, tune, tunes, music, playlist, playlists, list, mix, stuff, things,
    jams, hits, vibe, vibes, artist, artists, band, bands, groups, singers, album, albums, genre,
    genres, recs, recommendations, suggestions, musica, canciones, musique, chansons, musik, lieder,
    musicas, canzoni, version, versions, ideas
""")
# They end a negation, as in "no rap just chill stuff".
CONTRASTS = _parse_keys("""
    but, something, anything, everything, just, instead, rather, and more, pero, mais, aber
""")
SIMILARITY_CUES = _parse_keys("""
    like, similar to, similar, such as, sounds like, sound like, reminds me of, based on, akin to,
    in the style of, in the vein of, along the lines of, inspired by, fans of, for fans of,
    related to, goes with, goes well with, parecido a, como, comme, wie
""")
NEGATIONS = _parse_keys("""
    no, not, non, nothing, none, without, except, excluding, exclude, minus, avoid, skip, less,
    fewer, remove, get rid of, take out, leave out, anything but, everything but, all but, besides,
    other than, apart from, instead of, rather than, dont, dont like, do not like, didnt like, hate,
    dislike, cant stand, sick of, tired of, too much, too many, isnt, arent, neither, nor, no more,
    sin, sans, ohne, kein, keine, sem
""")
CONJUNCTIONS = _parse_keys("and, or, plus, with, meets, mixed with, vs, y, et, und")
OCCASION_CUES = _parse_keys("""
    for, to, about, while, when, during, after, before, because, para, pour, für, zum
""")
CLEAN = _parse_keys("""
    clean, family friendly, kid friendly, child friendly, safe for work, sfw, radio friendly,
    school appropriate, work appropriate
""")
EXPLICIT = _parse_keys("""
    explicit, explicit lyrics, swearing, cursing, cussing, profanity, swear words
""")
OBSCURE = _parse_keys("""
    obscure, underground, underrated, deep cuts, hidden gems, lesser known, less known, unknown
""")
FAMOUS = _parse_keys("popular, famous, well known, mainstream")
# Beside other words, these are not genres: "cleaning the house".
AMBIGUOUS_GENRES = _parse_keys("""
    house, trap, drill, swing, salsa, soul, alternative, garage, jungle, world, drain, drone,
    glitch, freestyle, hardcore, wonky
""")


@dataclass(frozen=True, slots=True)
class MoodTerm:
    """A mood as a playlist title, and as the words of `parse_mood`."""

    title: str
    words: tuple[str, ...]


MOOD_TERMS = {
    build_key(form): MoodTerm(forms.split(",")[0], tuple(words.split()))
    for forms, words in {
        "happy, happier, cheerful, uplifting, feel good, good mood, good vibes, fun, positive": (
            "happy"
        ),
        "upbeat, peppy, lively, livelier, bouncy": "energy valence",
        "sad, sadder, melancholy, melancholic, depressing, gloomy": "sad",
        "chill, chiller, chilled, relaxed, relaxing, laid back": "chill",
        "calm, calmer, calming, mellow, mellower, peaceful": "-energy acousticness",
        "soft, softer, quiet, quieter, gentle, gentler": "-energy -loudness",
        "slow, slower, downtempo, low energy": "-tempo -energy",
        "fast, faster, uptempo, quicker": "tempo energy",
        "hype, energetic, energy, high energy, intense": "energy",
        "heavy, heavier, hard, harder, loud, louder": "energy loudness",
        "angry, angrier, aggressive": "energy loudness -valence",
        "dark, darker, moody, moodier": "-valence",
        "dance, danceable, dancey, dancier, groovy": "danceability",
        "acoustic, unplugged": "acousticness",
        "instrumental, no vocals, no lyrics, no words, without vocals, without lyrics": (
            "instrumentalness"
        ),
        "party": "party",
        "workout": "workout",
    }.items()
    for form in forms.split(",")
} | {
    build_key(feature): MoodTerm(feature, (feature,))
    for feature in FEATURES
    if feature not in ("energy", "key", "mode", "duration")
}
# The feature to reverse when a named mood is negated. Reversing all of "sad" favours instrumentals.
MAIN_FEATURES = {"happy": "valence", "sad": "-valence", "chill": "-energy"}

# The mood of each occasion, for a catalog without playlists that are titled after it.
OCCASION_MOODS = {
    occasion: MOOD_TERMS.get(mood, MoodTerm(mood, (mood,)))
    for mood, occasions in {
        "calm": "a rainy day, a snowy evening, autumn, a lazy morning, a coffee shop, a campfire",
        "chill": "winding down after work, a night drive, dinner with friends, cooking, a bath",
        "sad": "crying, a broken heart, feeling lonely, missing someone, a funeral",
        "happy": "a sunny day, the beach, a summer holiday, cheering up, a road trip, waking up",
        "angry": "rage, being furious",
        "party": "a night out, a birthday, a wedding dance, a night club, a barbecue",
        "upbeat": "cleaning the house, getting ready to go out, singing in the shower",
        "workout": "the gym, lifting weights, running, exercise, cycling",
        "focus": "studying for exams, homework, reading a book, concentrating at work, coding",
        "sleep": "falling asleep, bedtime, meditation, yoga",
    }.items()
    for occasion in occasions.split(", ")
}

DECADES = {
    "fifties": 1950, "sixties": 1960, "seventies": 1970, "eighties": 1980, "nineties": 1990,
    "noughties": 2000,
}  # fmt: skip
NUMBERS = {
    "two": 2, "three": 3, "four": 4, "five": 5, "six": 6, "seven": 7, "eight": 8, "nine": 9,
    "ten": 10, "twelve": 12, "dozen": 12, "fifteen": 15, "twenty": 20, "twentyfive": 25,
    "thirty": 30, "forty": 40, "fifty": 50, "hundred": 100, "few": 5, "handful": 5, "couple": 2,
}  # fmt: skip
MINUTES_PER_UNIT = dict.fromkeys(["hour", "hours", "hr", "hrs"], 60) | dict.fromkeys(
    ["minute", "minutes", "min", "mins"], 1
)
# A number before one of these is not a track count.
UNITS = _parse_keys("am, pm, k, km, mile, miles, year, years, yo, bpm, oclock, day, days, people")
