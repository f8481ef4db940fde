display_information:
  name: Footnote
  description: Answers questions from your team's documents, with checked quotes.
features:
  bot_user:
    display_name: Footnote
    always_online: true
  app_home:
    messages_tab_enabled: true
    messages_tab_read_only_enabled: false
oauth_config:
  scopes:
    bot:
      - app_mentions:read # Questions in channels.
      - im:history # Direct messages.
      - chat:write
      # These three tell whether a channel is shared with outsiders. They show no messages.
      - channels:read
      - groups:read
      - mpim:read
settings:
  event_subscriptions:
    bot_events:
      - app_mention
      - message.im
  interactivity:
    is_enabled: true # For the thumbs.
  socket_mode_enabled: true
  org_deploy_enabled: false
  token_rotation_enabled: false
